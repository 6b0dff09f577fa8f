// Gauss-Jordan elimination of one block of a ribbon. Part of generic.h.
//
// The matrix is kept by columns, so adding one row to many others is the same few instructions for
// each word, with no branch.
#pragma once

#include "kernels/isa/vectors.h"
#include "kernels/ribbon/loops.h"

namespace bloomkit::core::ribbon {
namespace {

// `value` in the lanes where `words` has `bit`, and 0 in the others.
template <class Words>
BLOOMKIT_INLINE Words WhereSet(Words words, uint64_t bit, uint64_t value) {
  if constexpr (std::is_integral_v<Words>) {
    return value & (0 - uint64_t{(words & bit) != 0});
  } else {
    return value & ~Words((words & bit) == 0);
  }
}

// Transposes a square of 64 bits, as far as its first `wanted` words. Each step swaps the corners
// of squares of side 2 * kSide: see Warren, "Hacker's Delight", section 7-3.
template <class Isa, size_t kSide = 32>
BLOOMKIT_INLINE void Transpose(uint64_t *words, size_t wanted) {
  using Words = typename Isa::Words;
  constexpr size_t kLanes = kWordsIn<Words>;
  constexpr uint64_t kLow = UINT64_MAX / ((uint64_t{1} << kSide) + 1);
  if constexpr (kSide >= kLanes) {
    for (size_t square = 0; square < wanted; square += 2 * kSide) {
      BLOOMKIT_UNROLL
      for (size_t i = 0; i < kSide; i += kLanes) {
        uint64_t *const at = words + square + i;
        const auto upper = Load<Words>(at);
        const auto lower = Load<Words>(at + kSide);
        const Words change = (upper >> kSide ^ lower) & kLow;
        Store(at, upper ^ change << kSide);
        Store(at + kSide, lower ^ change);
      }
    }
  } else {
    Words takes_high{};
    Words takes_low{};
    for (size_t lane = 0; lane < kLanes; ++lane) {
      takes_high[lane] = (lane & kSide) == 0 ? ~kLow : 0;
      takes_low[lane] = (lane & kSide) == 0 ? 0 : kLow;
    }
    for (size_t i = 0; i < wanted; i += kLanes) {
      const auto own = Load<Words>(words + i);
      const Words other = Isa::template SwapLanes<kSide>(own);
      Store(words + i, (own & ~(takes_high | takes_low)) | (other << kSide & takes_high) |
                           (other >> kSide & takes_low));
    }
  }
  if constexpr (kSide > 1) Transpose<Isa, kSide / 2>(words, wanted);
}

template <class Isa>
BLOOMKIT_INLINE void FillMatrix(Rows &rows, const uint64_t *previous, size_t words,
                                uint64_t *matrix) {
  using Words = typename Isa::Words;
  Transpose<Isa>(rows.coefficients.data(), 2 * kBlockSlots);
  Transpose<Isa>(rows.fingerprints.data(), words - kFingerprintsAt);
  const uint64_t fresh = rows.fresh;
  const uint64_t carried = rows.carried;
  for (size_t i = 0; i < kBlockSlots; i += kWordsIn<Words>) {
    const size_t next = kBlockSlots + i;
    Store(matrix + i,
          (Load<Words>(&rows.coefficients[i]) & fresh) | (Load<Words>(previous + next) & carried));
    Store(matrix + next, Load<Words>(&rows.coefficients[next]) & fresh);
  }
  for (size_t i = kFingerprintsAt; i < words; i += kWordsIn<Words>) {
    Store(matrix + i, (Load<Words>(&rows.fingerprints[i - kFingerprintsAt]) & fresh) |
                          (Load<Words>(previous + i) & carried));
  }
}

template <class Isa>
uint64_t Eliminate(Rows &rows, const uint64_t *previous, size_t columns, uint64_t *matrix) {
  using Words = typename Isa::Words;
  constexpr size_t kLanes = kWordsIn<Words>;
  const size_t words = MatrixWords(columns);
  FillMatrix<Isa>(rows, previous, words, matrix);

  const uint64_t carried = rows.carried;
  uint64_t pivots = 0;
  uint64_t users = matrix[0];
  for (size_t slot = 0; slot < kBlockSlots; ++slot) {
    // Carried rows go first, so that none is mixed with a fresh one and carried again.
    uint64_t choice = users & ~pivots;
    choice = (choice & carried) != 0 ? choice & carried : choice;
    const uint64_t pivot = choice & (0 - choice);
    const uint64_t others = users ^ pivot;
    pivots |= pivot;
    if (pivot == 0) matrix[slot] = 0;  // the slot is free, and stays 0
    // The next pivot need not wait for the vectors.
    users = matrix[slot + 1] ^ WhereSet(matrix[slot + 1], pivot, others);
    for (size_t i = slot / 8 * 8; i < words; i += 8) {
      BLOOMKIT_UNROLL
      for (size_t lane = 0; lane < 8; lane += kLanes) {
        const auto some = Load<Words>(matrix + i + lane);
        Store(matrix + i + lane, some ^ WhereSet(some, pivot, others));
      }
    }
  }
  return pivots;
}

template <class Isa>
void Substitute(const uint64_t *matrix, size_t columns, uint64_t *solution) {
  using Words = typename Isa::Words;
  for (size_t column = 0; column < columns; column += kWordsIn<Words>) {
    const auto next = Load<Words>(solution + column);
    auto sums = Load<Words>(matrix + kFingerprintsAt + column);
    BLOOMKIT_UNROLL
    for (size_t slot = 0; slot < kBlockSlots; ++slot) {
      sums ^= WhereSet(next, uint64_t{1} << slot, matrix[kBlockSlots + slot]);
    }
    Words own{};
    BLOOMKIT_UNROLL
    for (size_t slot = 0; slot < kBlockSlots; ++slot) {
      own |= WhereSet(sums, matrix[slot], uint64_t{1} << slot);
    }
    Store(solution + column, own);
  }
}

}  // namespace
}  // namespace bloomkit::core::ribbon
