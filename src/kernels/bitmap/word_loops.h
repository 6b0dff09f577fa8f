// Loops over runs of words: counting, combining and decoding. Part of generic.h.
#pragma once

#include "kernels/blocked/counters.h"
#include "kernels/isa/vectors.h"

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
    case WordOp::kAdd: return a + b;
    case WordOp::kLeastCounters: return LeastCounters(a, b);
    case WordOp::kUsedCounters: return CountersUsed(a | b) & kCounterLowBits;
    case WordOp::kFullCounters: return CountersFull(a) & kCounterLowBits;
    case WordOp::kHighSums: return HighSums(a, b);
  }
  return a;
}

template <WordOp kOp>
using Constant = std::integral_constant<WordOp, kOp>;

// Calls `run` with `op` as a constant, so that each operation gets a loop of its own. It must be
// one of those listed.
template <WordOp kOp, WordOp... kOthers, class Run>
BLOOMKIT_INLINE auto WithConstant(WordOp op, const Run &run) {
  if constexpr (sizeof...(kOthers) > 0) {
    if (op != kOp) return WithConstant<kOthers...>(op, run);
  }
  return run(Constant<kOp>{});
}

template <class Isa>
uint64_t Count(WordOp op, const uint8_t *a, const uint8_t *b, size_t words) {
  using enum WordOp;
  return WithConstant<kFirst, kAnd, kOr, kXor, kAndNot, kUsedCounters, kFullCounters, kHighSums>(
      op, [=]<WordOp kOp>(Constant<kOp>) {
        using Words = typename Isa::Words;
        constexpr size_t kWidth = kWordsIn<Words>;
        const auto count_at = [=](size_t i) { return Isa::PopCount(Apply<kOp, Words>(a, b, i)); };
        Words sum{};
        size_t i = 0;
        for (; i + 4 * kWidth <= words; i += 4 * kWidth) {
          // In pairs, so that the additions need not wait for each other.
          sum += (count_at(i) + count_at(i + kWidth)) +
                 (count_at(i + 2 * kWidth) + count_at(i + 3 * kWidth));
        }
        std::array<uint64_t, kWidth> lanes{};
        Store(lanes.data(), sum);
        uint64_t total = 0;
        for (const uint64_t lane : lanes) total += lane;
        BLOOMKIT_NO_UNROLL
        for (; i < words; ++i) total += Scalar::PopCount(Apply<kOp, uint64_t>(a, b, i));
        return total;
      });
}

template <class Isa>
void Combine(WordOp op, uint8_t *a, const uint8_t *b, size_t words) {
  using enum WordOp;
  WithConstant<kNot, kAnd, kOr, kXor, kAndNot, kAdd, kLeastCounters>(
      op, [=]<WordOp kOp>(Constant<kOp>) {
        ForEachVector<Isa>(words, [=]<class Step>(Step, size_t i) {
          StoreTable(a + 8 * i, Apply<kOp, typename Step::Words>(a, b, i));
        });
      });
}

// No object has 2^63 bytes, so a sign bit marks an offset that is too large or that goes down.
inline bool OffsetsAscend(const uint64_t *offsets, size_t keys) {
  uint64_t signs = offsets[0];
  for (size_t i = 1; i <= keys; ++i) signs |= offsets[i] | (offsets[i] - offsets[i - 1]);
  return signs >> 63 == 0;
}

// A bit for each of up to 64 words.
template <class Isa>
BLOOMKIT_INLINE uint64_t NonZeroWords(const uint8_t *words, size_t count) {
  uint64_t mask = 0;
  const auto step = [&]<class Step>(Step, size_t i) {
    mask |= uint64_t{Step::NonZeroLanes(Load<typename Step::Words>(words + 8 * i))} << i;
  };
  count == 64 ? ForEachVector<Isa>(64, step) : ForEachVector<Scalar>(count, step);
  return mask;
}

struct ByteTables {
  std::array<std::array<uint16_t, 8>, 256> places;  // of a byte's set bits, lowest first
  std::array<uint8_t, 256> counts;
};

inline constexpr ByteTables kByteTables = [] {
  ByteTables tables{};
  for (size_t byte = 0; byte < 256; ++byte) {
    for (uint16_t bit = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) tables.places[byte][tables.counts[byte]++] = bit;
    }
  }
  return tables;
}();

// Decode for up to 64 words that have several bits each. It goes a byte at a time, and so has no
// branch on a word's count to mispredict. It lists such bits two to three times as fast.
inline size_t DecodeDense(const uint8_t *bytes, size_t &next, size_t end, uint64_t *indexes,
                          size_t room) {
  const size_t first = next;
  std::array<uint16_t, size_t{64} * 64> places;
  size_t found = 0;
  size_t word = first;
  std::array<uint16_t, 8> starts{};
  for (; word < end && room - found >= 64; ++word) {
    BLOOMKIT_UNROLL
    for (size_t at = 0; at < 8; ++at) {
      const uint8_t byte = bytes[8 * word + at];
      std::array<uint16_t, 8> some = kByteTables.places[byte];
      for (size_t i = 0; i < 8; ++i) {
        some[i] = static_cast<uint16_t>(some[i] + starts[i]);
        starts[i] = static_cast<uint16_t>(starts[i] + 8);
      }
      Store(&places[found], some);
      found += kByteTables.counts[byte];
    }
  }
  for (size_t i = 0; i < found; ++i) indexes[i] = uint64_t{64} * first + places[i];
  next = word;
  return found;
}

// Visits only the words that have a bit set, found 64 at a time.
template <class Isa>
size_t Decode(const uint8_t *bytes, size_t &next, size_t end, uint64_t *indexes, size_t room) {
  size_t listed = 0;
  for (size_t first = next; first < end; first += 64) {
    const uint8_t *const words = bytes + 8 * first;
    const size_t count = std::min<size_t>(64, end - first);
    uint64_t used = NonZeroWords<Isa>(words, count);
    // With so few empty words, the others likely have three bits or more. AVX-512 decodes any word
    // in one step.
    if (kWordsIn<typename Isa::Words> < 8 && std::popcount(used) >= 61) {
      size_t reached = first;
      listed += DecodeDense(bytes, reached, first + count, indexes + listed, room - listed);
      if (reached < first + count) return next = reached, listed;
      continue;
    }
    for (; used != 0; used &= used - 1) {
      const size_t i = first + static_cast<size_t>(std::countr_zero(used));
      if (room - listed < 64) return next = i, listed;
      const uint64_t word = LoadLittle(bytes + 8 * i);
      Isa::Decode(word, uint64_t{64} * i, indexes + listed);
      listed += static_cast<size_t>(std::popcount(word));
    }
  }
  next = std::max(next, end);
  return listed;
}

}  // namespace
}  // namespace bloomkit::core
