// The batch loop, for any Prober. Part of generic.h.
//
// Keys go through a ring in groups of eight. Each step begins to hash one group, finishes and
// locates the one before, prefetches the blocks of an earlier one and works on one that is earlier
// still. So arithmetic and memory are both kept busy all the time.
#pragma once

#include "kernels/blocked/one_key.h"
#include "kernels/hash/xxh3_loops.h"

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
  for (size_t key = 0; key < group.keys; ++key) {
    uint8_t unused = group.Apply<Probe::Test>(0, key);
    if (group.rounds > 1) unused |= group.Apply<Probe::Test>(1, key);
    results[key] = unused;
  }
  for (size_t round = 2; round < group.rounds; ++round) {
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

// kRounds is the table's rounds, or 0 for any number.
template <class Isa, class Probe, auto kWork, uint32_t kRounds>
class Loop {
 public:
  BLOOMKIT_INLINE Loop(const Batch &batch, DigestSource source, Ring &ring)
      : batch_(batch), source_(source), ring_(ring) {
    if constexpr (kRounds > 0) batch_.blocks.rounds = kRounds;
  }

  BLOOMKIT_INLINE void Run() {
    // Steps until a group's hashes are ready, so that nothing queues behind them.
    constexpr size_t kSettlingRows = 4;
    // The ring holds the look-ahead, under a group for rounding it up, the group at work, those
    // settling, and one row of the group that is begun.
    static_assert(Batch::kMaxLookahead / kGroupKeys + 2 * kMaxRounds <= std::tuple_size_v<Ring> &&
                  3 * kSettlingRows <= 2 * kMaxRounds);
    const size_t rounds = batch_.blocks.rounds;
    const size_t groups = (batch_.keys + kGroupKeys - 1) / kGroupKeys;
    const size_t settling = std::min(groups - 1, kSettlingRows / rounds);
    const size_t lag =
        settling + std::min(groups - 1, (batch_.lookahead / kGroupKeys + rounds - 1) / rounds);
    if (batch_.integers != nullptr) With<&Loop::BeginHashes>(0);
    for (size_t step = 0; step < groups + lag;) {
      // The call is kept out of the inner loop, whose constants can then stay in registers.
      size_t end = groups + lag;
      if (const size_t first = step * kGroupKeys; batch_.integers == nullptr) {
        digests_ = source_(first, std::min(Batch::kKeysAtOnce, batch_.keys - first));
        if (first + Batch::kKeysAtOnce < batch_.keys) end = step + Batch::kKeysAtOnce / kGroupKeys;
      } else if (kRounds > 0 && step < lag) {
        end = lag;
      } else if (kRounds > 0) {
        step = RunSteadily(step, settling, lag);
      }
      for (; step < end; ++step) {  // the early steps' numbers wrap, and so name no group
        if (batch_.integers != nullptr) With<&Loop::BeginHashes>(step + 1);
        With<&Loop::Locate<false>>(step);
        if (batch_.lookahead > 0) With<&Loop::PrefetchBlocks>(step - settling);
        With<&Loop::Work>(step - lag);
      }
    }
  }

 private:
  // The same steps for integers, as long as every stage has a whole group. They take so little time
  // that checking for the other cases would add a tenth. Returns the next step.
  BLOOMKIT_INLINE size_t RunSteadily(size_t step, size_t settling, size_t lag) {
    for (; step + 1 < batch_.keys / kGroupKeys; ++step) {
      BeginHashes(GroupAt(step + 1, kGroupKeys));
      Work(GroupAt(step - lag, kGroupKeys));  // between the two long chains, to fill their waits
      Locate<true>(GroupAt(step, kGroupKeys));
      if (batch_.lookahead > 0) PrefetchBlocks(GroupAt(step - settling, kGroupKeys));
    }
    return step;
  }

  BLOOMKIT_INLINE Group GroupAt(size_t number, size_t keys) const {
    const size_t rounds = batch_.blocks.rounds;
    return {ring_, number * rounds, number * kGroupKeys, keys, rounds, batch_.blocks.high_counters};
  }

  // A whole group gets code of its own, in which its size is a constant.
  template <auto kStage>
  BLOOMKIT_INLINE void With(size_t number) {
    if (number < batch_.keys / kGroupKeys) [[likely]] {
      (this->*kStage)(GroupAt(number, kGroupKeys));
    } else if (number == batch_.keys / kGroupKeys && batch_.keys % kGroupKeys > 0) {
      (this->*kStage)(GroupAt(number, batch_.keys % kGroupKeys));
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

  BLOOMKIT_INLINE void BeginHashes(const Group &group) {
    const uint64_t *const keys = batch_.integers + group.first_key;
    PrefetchPast(keys, kKeyBytesAhead);
    ForEachVector<Isa>(group.keys, [&]<class Step>(Step, size_t i) {
      Store(&group.row(0).hashes[i], BeginIntegers<Step>(keys + i, batch_.seed));
    });
  }

  template <bool kKnownIntegers>
  BLOOMKIT_INLINE void Locate(const Group &group) {
    const size_t at = group.first_key % Batch::kKeysAtOnce;
    ForEachVector<Isa>(group.keys, [&]<class Step>(Step, size_t i) {
      using Words = typename Step::Words;
      Words hash;
      if (kKnownIntegers || batch_.integers != nullptr) {
        hash = FinishIntegers<Step>(Load<Words>(&group.row(0).hashes[i]));
        if (batch_.remixes) hash = NextHash(hash, Words{});
      } else {
        hash = Load<Words>(digests_.lows + at + i);
      }
      for (size_t round = 0;;) {
        Store(&group.row(round).hashes[i], hash);
        Store(&group.row(round).addresses[i], AddressesOf(hash));
        if (++round == group.rounds) break;
        const bool wide = !kKnownIntegers && digests_.highs != nullptr;
        hash = NextHash(hash, wide ? Load<Words>(digests_.highs + at + i) : Words{});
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
  if (batch.blocks.rounds == 1) return Loop<Isa, Probe, kWork, 1>(batch, source, ring).Run();
  // Two serve every rate from about 1e-4 to 1e-7.
  if constexpr (Probe::kLayout == BlockLayout::kBits) {
    if (batch.blocks.rounds == 2) return Loop<Isa, Probe, kWork, 2>(batch, source, ring).Run();
  }
  if constexpr (MostRounds(Probe::kLayout) > 1)
    Loop<Isa, Probe, kWork, 0>(batch, source, ring).Run();
}

// Comparing the results in vectors afterwards is cheaper than each as it is made.
template <class Isa, class Probe>
void TestBatch(const Batch &batch, DigestSource source) {
  RunBatch<Isa, Probe, FindUnused<Probe>>(batch, source);
  for (uint8_t &result : std::span(batch.results, batch.keys)) result = result == 0 ? 1 : 0;
}

}  // namespace
}  // namespace bloomkit::core
