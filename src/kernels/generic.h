// Builds a kernel from an Isa. See isa/prelude.h for how to include it.
#pragma once

#include "kernels/bitmap/word_loops.h"
#include "kernels/blocked/batch_loop.h"
#include "kernels/blocked/counter_probers.h"

namespace bloomkit::core {
namespace {

template <class Isa, class Probe>
constexpr BlockLoops MakeBlockLoops() {
  return {
      .one_round = {InsertOne<Probe, true>, InsertOneIsNew<Probe, true>, TestOne<Probe, true>},
      .any_rounds = {InsertOne<Probe, false>, InsertOneIsNew<Probe, false>, TestOne<Probe, false>},
      .batches = {MakeBatchLoops<Isa, Probe, BlockOp::kInsert>(),
                  MakeBatchLoops<Isa, Probe, BlockOp::kInsertIsNew>(),
                  MakeBatchLoops<Isa, Probe, BlockOp::kTest>()},
      .pass_rate = PassRate<Probe>,
      .count_each = CountEach<Probe>};
}

// `Multiplier` is the Isa for 64-bit multiplication, which NEON is slower at than plain code.
template <class Isa, class Multiplier = Isa>
constexpr Kernel MakeKernel(const char *name) {
  using Counters = CounterProber<Isa>;
  Kernel kernel{.name = name,
                .count = Count<Isa>,
                .combine = Combine<Isa>,
                .decode = Decode<Isa>,
                .offsets_ascend = OffsetsAscend,
                .hash_integers = HashIntegers<Multiplier>,
                .hash_bytes = MakeVectorHashes<Multiplier>(),
                .next_probes = NextProbes<Multiplier>,
                .update_checksum = UpdateChecksum,
                .bits = MakeBlockLoops<Multiplier, BitProber<Isa, BitLayout<Isa>>>(),
                .counters = MakeBlockLoops<Multiplier, Counters>(),
                .parquet = MakeBlockLoops<Multiplier, BitProber<Isa, ParquetLayout<Isa>>>()};
  kernel.counters.batches.back() = MakeBatchLoops<Multiplier, Counters, BlockOp::kRemove>();
  return kernel;
}

}  // namespace
}  // namespace bloomkit::core
