// The batch loop, for any Prober. Part of generic.h.
//
// Keys go through a ring in groups of eight. Each step hashes one group, prefetches the blocks of
// an earlier one and works on one that is earlier still, so arithmetic and memory are both kept
// busy all the time.
#pragma once

#include "kernels/block_loops.h"
#include "kernels/hash_loops.h"

namespace bloomkit::core {
namespace {

inline constexpr size_t kGroupKeys = 8;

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

struct Group {
  Ring &ring;
  size_t first_row;
  size_t first_key;
  size_t keys;
  size_t rounds;
  const HighCounters *high_counters;

  BLOOMKIT_INLINE Row &row(size_t round) const { return ring[(first_row + round) % ring.size()]; }

  // Calls one of a Prober's functions for one round of one key.
  template <auto kProbe>
  BLOOMKIT_INLINE auto Apply(size_t round, size_t key) const {
    if constexpr (std::is_invocable_v<decltype(kProbe), uint8_t *, uint64_t>) {
      return kProbe(row(round).block(key), row(round).hashes[key]);
    } else {
      return kProbe(row(round).block(key), row(round).hashes[key], high_counters);
    }
  }

  template <auto kProbe>
  BLOOMKIT_INLINE bool AnyUnused(size_t key) const {
    uint8_t unused = Apply<kProbe>(0, key);
    for (size_t round = 1; round < rounds; ++round) unused |= Apply<kProbe>(round, key);
    return unused != 0;
  }
};

// ---- What is done to a group. Answers that depend on the order of the keys go key by key. ----

template <class Probe>
BLOOMKIT_INLINE void Insert(const Group &group, uint8_t * /*results*/) {
  for (size_t round = 0; round < group.rounds; ++round) {
    BLOOMKIT_UNROLL
    for (size_t key = 0; key < group.keys; ++key) group.Apply<Probe::Insert>(round, key);
  }
}

// Writes 0 for the keys that are present.
template <class Probe>
BLOOMKIT_INLINE void FindUnused(const Group &group, uint8_t *results) {
  results += group.first_key;
  BLOOMKIT_UNROLL
  for (size_t key = 0; key < group.keys; ++key) results[key] = group.Apply<Probe::Test>(0, key);
  for (size_t round = 1; round < group.rounds; ++round) {
    BLOOMKIT_UNROLL
    for (size_t key = 0; key < group.keys; ++key) {
      results[key] |= group.Apply<Probe::Test>(round, key);
    }
  }
}

template <class Probe>
BLOOMKIT_INLINE void InsertIsNew(const Group &group, uint8_t *results) {
  for (size_t key = 0; key < group.keys; ++key) {
    results[group.first_key + key] = group.AnyUnused<Probe::Insert>(key) ? 1 : 0;
  }
}

template <class Probe>
BLOOMKIT_INLINE void Remove(const Group &group, uint8_t *results) {
  for (size_t key = 0; key < group.keys; ++key) {
    const bool present = !group.AnyUnused<Probe::Test>(key);
    for (size_t round = 0; present && round < group.rounds; ++round) {
      group.Apply<Probe::Remove>(round, key);
    }
    results[group.first_key + key] = present ? 1 : 0;
  }
}

// ---- The loop ----

template <class Isa, class Probe, auto kWork, bool kOneRound>
class Loop {
 public:
  BLOOMKIT_INLINE Loop(const Batch &batch, DigestSource source, Ring &ring)
      : batch_(batch), source_(source), ring_(ring) {
    if constexpr (kOneRound) batch_.blocks.rounds = 1;
  }

  BLOOMKIT_INLINE void Run() {
    // Steps until a group's hashes are ready, so that nothing queues behind them.
    constexpr size_t kSettlingRows = 4;
    // The ring holds the look-ahead, a group for rounding, the group at work and those settling.
    static_assert(Batch::kMaxLookahead / kGroupKeys + 2 * kMaxRounds <= std::tuple_size_v<Ring> &&
                  3 * kSettlingRows <= 2 * kMaxRounds);
    const size_t rounds = batch_.blocks.rounds;
    const size_t groups = (batch_.keys + kGroupKeys - 1) / kGroupKeys;
    const size_t settling = std::min(groups - 1, kSettlingRows / rounds);
    const size_t lag =
        settling + std::min(groups - 1, (batch_.lookahead / kGroupKeys + rounds - 1) / rounds);
    for (size_t step = 0; step < groups + lag;) {
      // The call is kept out of the inner loop, whose constants can then stay in registers.
      size_t end = groups + lag;
      if (const size_t first = step * kGroupKeys; batch_.integers == nullptr) {
        digests_ = source_(first, std::min(Batch::kKeysAtOnce, batch_.keys - first));
        if (first + Batch::kKeysAtOnce < batch_.keys) end = step + Batch::kKeysAtOnce / kGroupKeys;
      }
      for (; step < end; ++step) {  // the early steps' numbers wrap, and so name no group
        With<&Loop::Locate>(step);
        if (batch_.lookahead > 0) With<&Loop::PrefetchBlocks>(step - settling);
        With<&Loop::Work>(step - lag);
      }
    }
  }

 private:
  // A whole group gets code of its own, in which its size is a constant.
  template <auto kStage>
  BLOOMKIT_INLINE void With(size_t number) {
    const size_t rounds = batch_.blocks.rounds;
    const size_t first_row = number * rounds;
    const size_t first_key = number * kGroupKeys;
    if (number < batch_.keys / kGroupKeys) [[likely]] {
      (this->*kStage)(
          {ring_, first_row, first_key, kGroupKeys, rounds, batch_.blocks.high_counters});
    } else if (number == batch_.keys / kGroupKeys && batch_.keys % kGroupKeys > 0) {
      (this->*kStage)({ring_, first_row, first_key, batch_.keys % kGroupKeys, rounds,
                       batch_.blocks.high_counters});
    }
  }

  template <class Words>
  BLOOMKIT_INLINE Words AddressesOf(Words hashes) const {
    const Words offsets = OffsetsOf<Isa, Probe>(batch_.blocks.count, hashes);
    const Words addresses = offsets + reinterpret_cast<uintptr_t>(batch_.blocks.bytes);
    const Share &share = batch_.share;
    if (share.spare == nullptr) [[likely]]
      return addresses;
    const Words spares = offsets % Share::kSpareBytes + reinterpret_cast<uintptr_t>(share.spare);
    return offsets - share.begin < share.size ? addresses : spares;
  }

  BLOOMKIT_INLINE void Locate(const Group &group) {
    const size_t at = group.first_key % Batch::kKeysAtOnce;
    if (batch_.integers != nullptr) {
      PrefetchPast(batch_.integers + group.first_key, kKeyBytesAhead);
    }
    ForEachVector<Isa>(group.keys, [&]<class Step>(Step, size_t i) {
      using Words = typename Step::Words;
      Words hash;
      if (batch_.integers == nullptr) {
        hash = Load<Words>(digests_.lows + at + i);
      } else {
        hash = HashIntegersAt<Words>(batch_.integers + group.first_key + i, batch_.seed);
        if (batch_.remixes) hash = NextHash(hash, Words{});
      }
      for (size_t round = 0;;) {
        Store(&group.row(round).hashes[i], hash);
        Store(&group.row(round).addresses[i], AddressesOf(hash));
        if (++round == group.rounds) break;
        hash = NextHash(hash,
                        digests_.highs == nullptr ? Words{} : Load<Words>(digests_.highs + at + i));
      }
    });
  }

  BLOOMKIT_INLINE void PrefetchBlocks(const Group &group) const {
    for (size_t round = 0; round < group.rounds; ++round) {
      BLOOMKIT_UNROLL
      for (size_t key = 0; key < group.keys; ++key) {
        Prefetch(group.row(round).block(key));
      }
    }
  }

  BLOOMKIT_INLINE void Work(const Group &group) const { kWork(group, batch_.results); }

  Batch batch_;  // a copy, which no store to the table can change
  DigestSource source_;
  Ring &ring_;
  Digests digests_{};
};

template <class Isa, class Probe, auto kWork>
BLOOMKIT_FLATTEN void RunBatch(const Batch &batch, DigestSource source) {
  alignas(kCacheLine) Ring ring;
  if (batch.keys == 0) return;
  if (batch.blocks.rounds == 1) return Loop<Isa, Probe, kWork, true>(batch, source, ring).Run();
  Loop<Isa, Probe, kWork, false>(batch, source, ring).Run();
}

// Comparing the results in vectors afterwards is cheaper than each as it is made.
template <class Isa, class Probe>
void TestBatch(const Batch &batch, DigestSource source) {
  RunBatch<Isa, Probe, FindUnused<Probe>>(batch, source);
  for (uint8_t &result : std::span(batch.results, batch.keys)) result = result == 0 ? 1 : 0;
}

}  // namespace
}  // namespace bloomkit::core
