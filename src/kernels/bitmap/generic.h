// Builds the BitmapLoops from an Isa. It is included as kernels/prelude.h describes.
#pragma once

#include "kernels/bitmap/rank_loops.h"

namespace bloomkit::core {
namespace {

// A run starts at each set bit whose lower neighbour is clear.
template <class Isa>
Census TakeCensus(const uint8_t *words) {
  using Words = typename Isa::Words;
  constexpr size_t kWidth = kWordsIn<Words>;
  Words values{};
  Words runs{};
  const auto add = [&](Words word, Words before) {
    values += Isa::PopCount(word);
    runs += Isa::PopCount(word & ~(word << 1 | before >> 63));
  };
  std::array<uint8_t, sizeof(Words)> before_first{};
  std::copy_n(words, sizeof(Words) - 8, before_first.data() + 8);
  add(LoadTable<Words>(words), LoadTable<Words>(before_first.data()));
  for (size_t i = kWidth; i < kContainerWords; i += kWidth) {
    add(LoadTable<Words>(words + 8 * i), LoadTable<Words>(words + 8 * i - 8));
  }
  return {static_cast<uint32_t>(Isa::Sum(values)), static_cast<uint32_t>(Isa::Sum(runs))};
}

template <class Isa>
constexpr BitmapLoops MakeBitmapLoops() {
  return {.rank_lines = RankLines<Isa>,
          .take_samples = TakeSamples<Isa>,
          .rank = Rank<Isa>,
          .select = Select<Isa>,
          .rank_many = RankMany<Isa>,
          .select_many = SelectMany<Isa>,
          .census = TakeCensus<Isa>};
}

}  // namespace
}  // namespace bloomkit::core
