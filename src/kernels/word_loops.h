// Loops over runs of words: counting, combining, decoding and hashing. Part of generic.h.
#pragma once

#include "kernels/counters.h"
#include "kernels/vectors.h"

namespace bloomkit::core {
namespace {

template <WordOp kOp, class Words>
BLOOMKIT_INLINE Words Apply(const uint8_t *first, const uint8_t *second, size_t word) {
  const auto a = LoadTable<Words>(first + 8 * word);
  const auto b = LoadTable<Words>(second + 8 * word);
  switch (kOp) {
    case WordOp::kFirst: break;
    case WordOp::kNot: return ~a;
    case WordOp::kAnd: return a & b;
    case WordOp::kOr: return a | b;
    case WordOp::kXor: return a ^ b;
    case WordOp::kAndNot: return a & ~b;
    case WordOp::kAddCounters: return AddCounters(a, b);
    case WordOp::kLeastCounters: return LeastCounters(a, b);
    case WordOp::kUsedCounters: return CountersUsed(a | b) & kCounterLowBits;
    case WordOp::kStuckCounters: return CountersStuck(a) & kCounterLowBits;
  }
  return a;
}

// Calls `run` with `op` as a constant, so that each operation gets a loop of its own.
template <auto kCandidate = WordOp::kFirst, class Run>
BLOOMKIT_INLINE auto WithConstant(WordOp op, const Run &run) {
  if constexpr (kCandidate != WordOp::kStuckCounters) {
    constexpr auto kNext = static_cast<WordOp>(static_cast<int>(kCandidate) + 1);
    if (op != kCandidate) return WithConstant<kNext>(op, run);
  }
  return run(std::integral_constant<WordOp, kCandidate>{});
}

template <class Isa>
uint64_t Count(WordOp op, const uint8_t *a, const uint8_t *b, size_t words) {
  return WithConstant(op, [=]<WordOp kOp>(std::integral_constant<WordOp, kOp>) {
    using Words = typename Isa::Words;
    constexpr size_t kWidth = kWordsIn<Words>;
    std::array<Words, 4> sums{};  // several, so that the additions need not wait for each other
    size_t i = 0;
    while (i + sums.size() * kWidth <= words) {
      BLOOMKIT_UNROLL
      for (Words &sum : sums) {
        sum += Isa::PopCount(Apply<kOp, Words>(a, b, i));
        i += kWidth;
      }
    }
    std::array<uint64_t, kWidth> lanes{};
    Store(lanes.data(), sums[0] + sums[1] + sums[2] + sums[3]);
    uint64_t total = 0;
    for (const uint64_t lane : lanes) total += lane;
    for (; i < words; ++i) total += Scalar::PopCount(Apply<kOp, uint64_t>(a, b, i));
    return total;
  });
}

template <class Isa>
void Combine(WordOp op, uint8_t *a, const uint8_t *b, size_t words) {
  WithConstant(op, [=]<WordOp kOp>(std::integral_constant<WordOp, kOp>) {
    ForEachVector<Isa>(words, [=]<class Step>(Step, size_t i) {
      StoreTable(a + 8 * i, Apply<kOp, typename Step::Words>(a, b, i));
    });
  });
}

template <class Isa>
size_t Decode(const uint8_t *bytes, size_t &next, size_t end, uint64_t *indexes, size_t room) {
  using Words = typename Isa::Words;
  constexpr size_t kWidth = kWordsIn<Words>;
  size_t listed = 0;
  size_t i = next;
  while (i < end && room - listed >= 64) {
    if (i % kWidth == 0 && i + kWidth <= end && Isa::AnySet(Load<Words>(bytes + 8 * i)) == 0) {
      i += kWidth;
      continue;
    }
    const uint64_t word = LoadLittle(bytes + 8 * i);
    Isa::Decode(word, uint64_t{64} * i++, indexes + listed);
    listed += static_cast<size_t>(std::popcount(word));
  }
  next = i;
  return listed;
}

// XXH3's case for 8 bytes of input, from its specification, on many keys at once.
template <class Isa>
void HashIntegers(const uint64_t *keys, size_t count, uint64_t seed, uint64_t *hashes) {
  constexpr uint64_t kSecret = 0xc73ab174c5ecd5a2;
  constexpr uint64_t kPrime = 0x9fb21c651e98df25;
  const uint64_t swapped = (seed & 0xff) << 56 | (seed & 0xff00) << 40 | (seed & 0xff0000) << 24 |
                           (seed & 0xff000000) << 8;
  const uint64_t flip = kSecret - (seed ^ swapped);
  ForEachVector<Isa>(count, [=]<class Step>(Step, size_t i) {
    auto hash = Load<typename Step::Words>(keys + i);
    hash = (hash << 32 | hash >> 32) ^ flip;
    hash ^= (hash << 49 | hash >> 15) ^ (hash << 24 | hash >> 40);
    hash *= kPrime;
    hash ^= (hash >> 35) + 8;
    hash *= kPrime;
    Store(hashes + i, hash ^ hash >> 28);
  });
}

}  // namespace
}  // namespace bloomkit::core
