// Builds a kernel from an Isa. See prelude.h for how to include it.
#pragma once

#include "kernels/bitmap/word_loops.h"
#include "kernels/blocked/batch_loop.h"

namespace bloomkit::core {
namespace {

template <class Isa, class Probe>
constexpr BlockLoops MakeBlockLoops() {
  return {
      .one_round = {InsertOne<Probe, true>, InsertOneIsNew<Probe, true>, TestOne<Probe, true>},
      .any_rounds = {InsertOne<Probe, false>, InsertOneIsNew<Probe, false>, TestOne<Probe, false>},
      .insert = RunBatch<Isa, Probe, Insert<Probe>>,
      .insert_is_new = RunBatch<Isa, Probe, InsertIsNew<Probe>>,
      .test = TestBatch<Isa, Probe>,
      .pass_rate = PassRate<Probe>,
      .remove = nullptr};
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
  kernel.counters.remove = RunBatch<Multiplier, Counters, Remove<Counters>>;
  return kernel;
}

}  // namespace
}  // namespace bloomkit::core
