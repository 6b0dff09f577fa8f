// The batch loop, for any Prober. Part of generic.h.
//
// Groups of keys go through a ring. Each step takes in one group, finds the blocks of the
// one before, prefetches those of an earlier one and probes one that is earlier still. So
// arithmetic and memory are both kept busy all the time.
#pragma once

#include "kernels/blocked/group.h"
#include "kernels/blocked/one_key.h"
#include "kernels/hash/xxh3_loops.h"

namespace bloomkit::core {
namespace {

// kRounds is as for Group. The Source is a DigestSource or Integers.
template <class Isa, class Probe, BlockOp kOp, uint32_t kRounds, class Source>
class BatchRun {
 public:
  static BLOOMKIT_NOINLINE BLOOMKIT_FLATTEN void Start(const Batch &batch, Source source) {
    alignas(kCacheLine) Ring ring;
    BatchRun(batch, source, ring).Run();
  }

 private:
  using Words = typename Isa::Words;
  using Ring = std::array<Row, 64>;
  static constexpr bool kHashes = std::is_same_v<Source, Integers>;
  static constexpr bool kUnrolls =
      !std::is_integral_v<typename Probe::Part> || (kHashes && kRounds == 1);

  BLOOMKIT_INLINE BatchRun(const Batch &batch, Source source, Ring &ring)
      : batch_(batch), source_(source), ring_(ring), stride_(std::bit_ceil(rounds())) {}

  BLOOMKIT_INLINE void Run() {
    const size_t whole = batch_.keys / kGroupKeys;
    const size_t groups = (batch_.keys + kGroupKeys - 1) / kGroupKeys;
    const size_t prefetched = batch_.lookahead > 0 ? groups : 0;
    // How many steps after a group enters its blocks are prefetched, and probed. A prefetch lets a
    // few rows pass, so that nothing queues up behind the making of its address.
    const size_t prefetch_lag = 1 + std::min(groups, (rounds() + 3) / rounds());
    const size_t ahead = (batch_.lookahead / kGroupKeys + rounds() - 1) / rounds();
    const size_t probe_lag =
        std::min(prefetch_lag + std::min(groups, ahead), ring_.size() / stride_ - 1);

    std::array<uint64_t, 2 * kGroupKeys> last;
    for (size_t step = 0; step < groups + probe_lag;) {
      // The source is called outside the inner loop, whose constants can then stay in registers.
      const size_t first = step * kGroupKeys;
      size_t end = kHashes ? whole : std::min(whole, step + Batch::kKeysAtOnce / kGroupKeys);
      Digests input{};
      if (step < whole) {
        input = Fetch(first, end * kGroupKeys - first);
      } else if (step < groups) {
        input = Pad(Fetch(first, batch_.keys - first), batch_.keys - first, last.data());
      }
      if (end == groups || step >= whole) end = groups + probe_lag;
      for (size_t at = 0; step < end; ++step, at += kGroupKeys) {
        // In the early steps these differences wrap, and so name no group.
        if (step < groups) [[likely]]
          Enter(step, input.From(at));
        if (step - probe_lag < whole) [[likely]]
          GroupAt(step - probe_lag).ProbeAll(batch_.results, (step - probe_lag) * kGroupKeys);
        if (step - 1 < groups) [[likely]]
          Locate(step - 1);
        if (step - prefetch_lag < prefetched) GroupAt(step - prefetch_lag).PrefetchBlocks();
      }
    }
    GroupAt(whole).ProbeInOrder(batch_.keys % kGroupKeys, batch_.results, whole * kGroupKeys);
  }

  BLOOMKIT_INLINE size_t rounds() const { return kRounds > 0 ? kRounds : batch_.blocks.rounds; }
  BLOOMKIT_INLINE Row &row(size_t group, size_t round) const {
    return ring_[group * stride_ % ring_.size() + round];
  }
  BLOOMKIT_INLINE auto GroupAt(size_t group) const {
    return Group<Isa, Probe, kOp, kRounds>(batch_.blocks, &row(group, 0));
  }

  // Digests, or in `lows` integers that are yet to be hashed.
  BLOOMKIT_INLINE Digests Fetch(size_t first, size_t count) const {
    if constexpr (kHashes) {
      return {source_.values + first, nullptr};
    } else {
      return source_(first, count);
    }
  }

  // Makes a whole group of the last few keys. The extra ones are located, but never probed.
  static BLOOMKIT_NOINLINE Digests Pad(Digests few, size_t count, uint64_t *room) {
    std::fill_n(room, 2 * kGroupKeys, 0);
    std::copy_n(few.lows, count, room);
    if (few.highs != nullptr) std::copy_n(few.highs, count, room + kGroupKeys);
    return {room, room + kGroupKeys};
  }

  // Leaves the first probes, or half-made hashes, in the first row, and `highs` in the second.
  BLOOMKIT_INLINE void Enter(size_t group, Digests input) const {
    if constexpr (kHashes) {
      PrefetchPast(input.lows, kKeyBytesAhead);
      ForEachIndex<kUnrolls, kWordsIn<Words>>(kGroupKeys, [&](size_t i) {
        Store(&row(group, 0).hashes[i], BeginIntegers<Isa>(input.lows + i, source_.seed));
      });
    } else {
      for (size_t i = 0; i < kGroupKeys; i += kWordsIn<Words>) {
        Store(&row(group, 0).hashes[i], Load<Words>(input.lows + i));
        if (rounds() == 1) continue;
        Store(&row(group, 1).hashes[i],
              input.highs == nullptr ? Words{} : Load<Words>(input.highs + i));
      }
    }
  }

  BLOOMKIT_INLINE void Locate(size_t group) const {
    ForEachIndex<kUnrolls, kWordsIn<Words>>(kGroupKeys, [&](size_t i) {
      auto hash = Load<Words>(&row(group, 0).hashes[i]);
      Words high{};
      if constexpr (kHashes) {
        hash = FinishIntegers<Isa>(hash);
        if (source_.remixed) hash = NextHash(hash, high);
      } else if (rounds() > 1) {
        high = Load<Words>(&row(group, 1).hashes[i]);
      }
      for (size_t round = 0;; hash = NextHash(hash, high)) {
        Store(&row(group, round).hashes[i], hash);
        Store(&row(group, round).addresses[i], AddressesOf(hash));
        if (++round == rounds()) break;
      }
    });
  }

  BLOOMKIT_INLINE Words AddressesOf(Words hashes) const {
    const Words offsets = OffsetsOf<Isa, Probe>(block_count_, hashes);
    const Words addresses = offsets + table_;
    const Share &share = batch_.share;
    if (kOp != BlockOp::kInsert || share.is_whole_table()) [[likely]]
      return addresses;
    const Words spares = offsets % Share::kSpareBytes + reinterpret_cast<uintptr_t>(share.spare);
    return offsets - share.begin < share.size ? addresses : spares;
  }

  const Batch batch_;  // a copy, which no store to the table can change
  const Source source_;
  Ring &ring_;
  const size_t stride_;  // in rows; a power of two, so that no group wraps around the ring
  const Words block_count_ = Words{} + batch_.blocks.count;
  const Words table_ = Words{} + reinterpret_cast<uintptr_t>(batch_.blocks.bytes);
};

// The loop leaves 0 for each key whose cells were all in use. Making answers of that in vectors
// afterwards is cheaper than one at a time.
BLOOMKIT_NOINLINE inline void MakeAnswers(std::span<uint8_t> results, bool answer_if_used) {
  for (uint8_t &result : results) result = (result == 0) == answer_if_used ? 1 : 0;
}

// Runs the loop for kRounds if that is the table's number, and otherwise the one for kOtherRounds.
template <class Isa, class Probe, BlockOp kOp, class Source, uint32_t kRounds,
          uint32_t kOtherRounds = kRounds>
void RunBatch(const Batch &batch, Source source) {
  if (kRounds == kOtherRounds || batch.blocks.rounds == kRounds) {
    BatchRun<Isa, Probe, kOp, kRounds, Source>::Start(batch, source);
  } else {
    BatchRun<Isa, Probe, kOp, kOtherRounds, Source>::Start(batch, source);
  }
  if (kOp != BlockOp::kInsert)
    MakeAnswers({batch.results, batch.keys}, kOp != BlockOp::kInsertIsNew);
}

// Each loop is a few kB of code. Hashing inside one gains up to a quarter where a key takes little
// else: one round or two, which serve down to a rate of about 1e-7.
template <class Isa, class Probe, BlockOp kOp>
constexpr BatchLoops MakeBatchLoops() {
  if constexpr (Probe::kLayout == BlockLayout::kParquet) {  // which has another hash
    return {.of_digests = RunBatch<Isa, Probe, kOp, DigestSource, 1>};
  } else if constexpr (Probe::kLayout == BlockLayout::kCounters &&
                       std::is_integral_v<typename Probe::Part>) {
    return {.of_digests = RunBatch<Isa, Probe, kOp, DigestSource, 0>};
  } else {
    return {.of_digests = RunBatch<Isa, Probe, kOp, DigestSource, 1, 0>,
            .of_integers = RunBatch<Isa, Probe, kOp, Integers, 1, 2>,
            .integer_rounds = 2};
  }
}

}  // namespace
}  // namespace bloomkit::core
