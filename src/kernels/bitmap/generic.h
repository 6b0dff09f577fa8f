// Builds the BitmapLoops from an Isa. It is included as kernels/isa/prelude.h describes.
#pragma once

#include "kernels/bitmap/container_loops.h"
#include "kernels/bitmap/index_loops.h"
#include "kernels/bitmap/rank_loops.h"

namespace bloomkit::core {
namespace {

template <class Isa>
constexpr BitmapLoops MakeBitmapLoops() {
  return {.narrow = MakeIndexLoops<Isa, uint32_t>(),
          .wide = MakeIndexLoops<Isa, uint64_t>(),
          .rank_lines = RankLines<Isa>,
          .take_samples = TakeSamples<Isa>,
          .rank = Rank<Isa>,
          .select = Select<Isa>,
          .rank_many = RankMany<Isa>,
          .select_many = SelectMany<Isa>,
          .census = TakeCensus<Isa>,
          .list_bits = ListBits};
}

}  // namespace
}  // namespace bloomkit::core
