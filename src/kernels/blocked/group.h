// A batch's keys go through its loop in groups of eight. This is what is done to one group.
#pragma once

#include "kernels/blocked/layouts.h"

namespace bloomkit::core {
namespace {

inline constexpr size_t kGroupKeys = 8;

// One round of a group's probes. A group has a row for each round.
struct Row {
  std::array<uint64_t, kGroupKeys> hashes;
  std::array<uint64_t, kGroupKeys> addresses;  // as numbers, so that vectors can make them

  BLOOMKIT_INLINE uint8_t *block(size_t key) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<uint8_t *>(static_cast<uintptr_t>(addresses[key]));
  }
};

// Unrolling pays only where `visit` is a few instructions.
template <bool kUnrolls, size_t kStride = 1, class Visit>
BLOOMKIT_INLINE void ForEachIndex(size_t count, const Visit &visit) {
  if constexpr (kUnrolls) {
    BLOOMKIT_UNROLL
    for (size_t i = 0; i < count; i += kStride) visit(i);
  } else {  // NOLINT(bugprone-branch-clone)
    BLOOMKIT_NO_UNROLL
    for (size_t i = 0; i < count; i += kStride) visit(i);
  }
}

// kRounds is the table's rounds, or 0 for any number.
template <class Isa, class Probe, BlockOp kOp, uint32_t kRounds>
class Group {
 public:
  BLOOMKIT_INLINE Group(const Blocks &table, const Row *rows) : table_(table), rows_(rows) {}

  BLOOMKIT_INLINE void PrefetchBlocks() const {
    ForEachRound([](const Row &row) {
      ForEachIndex<true>(kGroupKeys, [&](size_t key) { Prefetch(row.block(key)); });
    });
  }

  // These two write 0 for each key whose cells were all in use, unless kOp is kInsert.
  BLOOMKIT_INLINE void ProbeAll(uint8_t *results, size_t first) const {
    if constexpr (kOp == BlockOp::kInsert) {
      InsertAll();
    } else {
      constexpr bool kTestsBits = kOp == BlockOp::kTest && Probe::kLayout != BlockLayout::kCounters;
      ProbeInOrder<Probe::kIsShort ? kRounds != 0 : kTestsBits && kRounds == 1>(kGroupKeys, results,
                                                                                first);
    }
  }

  // Each key has all its rounds before the next, since it may change that one's answer.
  template <bool kUnrolls = false>
  BLOOMKIT_INLINE void ProbeInOrder(size_t keys, uint8_t *results, size_t first) const {
    ForEachIndex<kUnrolls>(keys, [&](size_t key) BLOOMKIT_INLINE_LAMBDA {
      uint8_t unused = 0;
      ForEachRound([&](const Row &row) {
        unused |= Inserts(kOp) ? Insert(row, key) : Probe::Test(row.block(key), row.hashes[key]);
      });
      if constexpr (kOp == BlockOp::kRemove) {
        if (unused == 0)
          ForEachRound([&](const Row &row) {
            Probe::Remove(row.block(key), row.hashes[key], table_.high_counters);
          });
      }
      if (kOp != BlockOp::kInsert) results[first + key] = unused;
    });
  }

 private:
  template <class Visit>
  BLOOMKIT_INLINE void ForEachRound(const Visit &visit) const {
    ForEachIndex<kRounds != 0>(kRounds != 0 ? kRounds : table_.rounds,
                               [&](size_t round) { visit(rows_[round]); });
  }

  BLOOMKIT_INLINE uint8_t Insert(const Row &row, size_t key) const {
    return Probe::Insert(row.block(key), row.hashes[key], table_.high_counters);
  }

  BLOOMKIT_INLINE void InsertAll() const {
    ForEachRound([&](const Row &row) {
      constexpr bool kUnrolls = Probe::kIsShort || sizeof(typename Probe::Part) == kCacheLine;
      ForEachIndex<kUnrolls>(kGroupKeys, [&](size_t key) { Insert(row, key); });
    });
  }

  const Blocks &table_;
  const Row *rows_;
};

}  // namespace
}  // namespace bloomkit::core
