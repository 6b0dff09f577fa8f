// The batch loop, for any Prober. Part of generic.h.
//
// Keys go through a ring in groups of eight. Each step takes in one group, finds the blocks of the
// one before, prefetches those of an earlier one and probes one that is earlier still. So
// arithmetic and memory are both kept busy all the time.
#pragma once

#include "kernels/blocked/one_key.h"
#include "kernels/hash/xxh3_loops.h"

namespace bloomkit::core {
namespace {

inline constexpr size_t kGroupKeys = 8;
// In a table up to this size, most inserts load a block whose last store is still on its way.
inline constexpr uint32_t kTinyBlocks = 96;

// One round of a group's probes.
struct Row {
  std::array<uint64_t, kGroupKeys> hashes;
  std::array<uint64_t, kGroupKeys> addresses;  // as numbers, so that vectors can make them

  BLOOMKIT_INLINE uint8_t *block(size_t key) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<uint8_t *>(static_cast<uintptr_t>(addresses[key]));
  }
};

using Ring = std::array<Row, 64>;

struct LastGroup {
  std::array<uint64_t, kGroupKeys> lows, highs;
};

// Unrolling pays only where `visit` is a few instructions.
template <bool kUnrolls, class Visit>
BLOOMKIT_INLINE void ForEachIndex(size_t count, size_t stride, const Visit &visit) {
  if constexpr (kUnrolls) {
    BLOOMKIT_UNROLL
    for (size_t i = 0; i < count; i += stride) visit(i);
  } else {
    BLOOMKIT_NO_UNROLL
    for (size_t i = 0; i < count; i += stride) visit(i);
  }
}

// kRounds is the table's rounds, or 0 for any number. The Source is a DigestSource or Integers.
template <class Isa, class Probe, BlockOp kOp, uint32_t kRounds, class Source>
class BatchRun {
 public:
  static BLOOMKIT_NOINLINE BLOOMKIT_FLATTEN void Start(const Batch &batch, Source source) {
    alignas(kCacheLine) Ring ring;
    BatchRun(batch, source, ring).Run();
  }

 private:
  using Words = typename Isa::Words;
  static constexpr bool kHashes = std::is_same_v<Source, Integers>;
  static constexpr bool kHasVectors = !std::is_integral_v<typename Probe::Part>;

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

    LastGroup last;
    for (size_t step = 0; step < groups + probe_lag;) {
      // The source is called outside the inner loop, whose constants can then stay in registers.
      const size_t first = step * kGroupKeys;
      size_t end = kHashes ? whole : std::min(whole, step + Batch::kKeysAtOnce / kGroupKeys);
      Digests input{};
      if (step < whole) {
        input = Fetch(first, end * kGroupKeys - first);
      } else if (step < groups) {
        input = Pad(Fetch(first, batch_.keys - first), batch_.keys - first, last);
      }
      if (end == groups || step >= whole) end = groups + probe_lag;
      for (size_t at = 0; step < end; ++step, at += kGroupKeys) {
        // In the early steps these differences wrap, and so name no group.
        if (step < groups) [[likely]]
          Enter(step, input.From(at));
        if (step - probe_lag < whole) [[likely]]
          ProbeGroup<true>(step - probe_lag, kGroupKeys);
        if (step - 1 < groups) [[likely]]
          Locate(step - 1);
        if (step - prefetch_lag < prefetched) PrefetchBlocks(step - prefetch_lag);
      }
    }
    ProbeGroup<false>(whole, batch_.keys % kGroupKeys);
  }

  BLOOMKIT_INLINE size_t rounds() const { return kRounds > 0 ? kRounds : batch_.blocks.rounds; }
  BLOOMKIT_INLINE Row &row(size_t group, size_t round) const {
    return ring_[group * stride_ % ring_.size() + round];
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
  static BLOOMKIT_NOINLINE Digests Pad(Digests few, size_t count, LastGroup &group) {
    group = {};
    std::copy_n(few.lows, count, group.lows.data());
    if (few.highs != nullptr) std::copy_n(few.highs, count, group.highs.data());
    return {group.lows.data(), group.highs.data()};
  }

  // Leaves the first probes, or half-made hashes, in the first row, and `highs` in the second.
  BLOOMKIT_INLINE void Enter(size_t group, Digests input) const {
    if constexpr (kHashes) {
      PrefetchPast(input.lows, kKeyBytesAhead);
      ForEachIndex<kHasVectors>(kGroupKeys, kWordsIn<Words>, [&](size_t i) {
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
    ForEachIndex<kHasVectors>(kGroupKeys, kWordsIn<Words>, [&](size_t i) {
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
    const Words offsets = OffsetsOf<Isa, Probe>(batch_.blocks.count, hashes);
    const Words addresses = offsets + reinterpret_cast<uintptr_t>(batch_.blocks.bytes);
    const Share &share = batch_.share;
    if (kOp != BlockOp::kInsert || share.is_whole_table()) [[likely]]
      return addresses;
    const Words spares = offsets % Share::kSpareBytes + reinterpret_cast<uintptr_t>(share.spare);
    return offsets - share.begin < share.size ? addresses : spares;
  }

  BLOOMKIT_INLINE void PrefetchBlocks(size_t group) const {
    ForEachIndex<kRounds != 0>(rounds(), 1, [&](size_t round) {
      ForEachIndex<true>(kGroupKeys, 1,
                         [&](size_t key) { Prefetch(row(group, round).block(key)); });
    });
  }

  // Each key has all its rounds before the next, since it may change that one's answer.
  template <bool kWhole>
  BLOOMKIT_INLINE void ProbeGroup(size_t group, size_t keys) const {
    if constexpr (kOp == BlockOp::kInsert && kRounds == 1 && kWhole &&
                  Probe::kLayout == BlockLayout::kBits &&
                  sizeof(typename Probe::Part) == kCacheLine) {
      if (batch_.blocks.count <= kTinyBlocks) [[unlikely]] {
        const Row &probes = row(group, 0);
        return ForEachIndex<true>(keys, 1, [&](size_t key) {
          uint8_t *const block = probes.block(key);
          Store(block, Isa::LoadInHalves(block) | Probe::Cells(probes.hashes[key], 0));
        });
      }
    }
    if constexpr (kOp == BlockOp::kInsert && kRounds == 0 && kWhole) {  // in any order
      return ForEachIndex<false>(rounds(), 1, [&](size_t round) {
        const Row &probes = row(group, round);
        ForEachIndex<Probe::kIsShort>(keys, 1, [&](size_t key) {
          Probe::Insert(probes.block(key), probes.hashes[key], batch_.blocks.high_counters);
        });
      });
    }
    ForEachIndex<kWhole && Probe::kIsShort && kRounds != 0>(keys, 1, [&](size_t key) {
      uint8_t unused = 0;
      ForEachRound(group, key, [&](uint8_t *block, uint64_t hash) {
        unused |= Inserts(kOp) ? Probe::Insert(block, hash, batch_.blocks.high_counters)
                               : Probe::Test(block, hash);
      });
      if constexpr (kOp == BlockOp::kRemove) {
        if (unused == 0) {
          ForEachRound(group, key, [&](uint8_t *block, uint64_t hash) {
            Probe::Remove(block, hash, batch_.blocks.high_counters);
          });
        }
      }
      if (kOp != BlockOp::kInsert) batch_.results[group * kGroupKeys + key] = unused;
    });
  }

  template <class Visit>
  BLOOMKIT_INLINE void ForEachRound(size_t group, size_t key, const Visit &visit) const {
    ForEachIndex<kRounds != 0>(rounds(), 1, [&](size_t round) {
      visit(row(group, round).block(key), row(group, round).hashes[key]);
    });
  }

  const Batch batch_;  // a copy, which no store to the table can change
  const Source source_;
  Ring &ring_;
  const size_t stride_;  // in rows; a power of two, so that no group wraps around the ring
};

// The loop leaves 0 for each key whose cells were all in use. Making answers of that in vectors
// afterwards is cheaper than one at a time.
BLOOMKIT_NOINLINE inline void MakeAnswers(std::span<uint8_t> results, bool answer_if_used) {
  for (uint8_t &result : results) result = (result == 0) == answer_if_used ? 1 : 0;
}

// Picks a loop that has the number of rounds as a constant, where that pays.
template <class Isa, class Probe, BlockOp kOp, uint32_t kOtherRounds, class Source>
void RunBatch(const Batch &batch, Source source) {
  batch.blocks.rounds == 1 ? BatchRun<Isa, Probe, kOp, 1, Source>::Start(batch, source)
                           : BatchRun<Isa, Probe, kOp, kOtherRounds, Source>::Start(batch, source);
  if (kOp != BlockOp::kInsert)
    MakeAnswers({batch.results, batch.keys}, kOp != BlockOp::kInsertIsNew);
}

// Each loop is a few kB of code. Hashing inside one gains up to a quarter where a key takes little
// else: one round, or for bits two, which serve down to a rate of about 1e-7.
template <class Isa, class Probe, BlockOp kOp>
constexpr BatchLoops MakeBatchLoops() {
  if constexpr (Probe::kLayout == BlockLayout::kParquet) {  // which has another hash
    return {.of_digests = RunBatch<Isa, Probe, kOp, 1, DigestSource>};
  } else if constexpr (Probe::kLayout == BlockLayout::kCounters &&
                       std::is_integral_v<typename Probe::Part>) {
    return {.of_digests = RunBatch<Isa, Probe, kOp, 0, DigestSource>};
  } else {
    constexpr uint32_t kRounds = Probe::kLayout == BlockLayout::kBits ? 2 : 1;
    return {.of_digests = RunBatch<Isa, Probe, kOp, 0, DigestSource>,
            .of_integers = RunBatch<Isa, Probe, kOp, kRounds, Integers>,
            .integer_rounds = kRounds};
  }
}

}  // namespace
}  // namespace bloomkit::core
