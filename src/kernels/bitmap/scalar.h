// What the BitmapLoops need beyond an Isa, in plain code. A kernel replaces what it does faster.
#pragma once

#include "kernels/bitmap/loops.h"
#include "kernels/isa/prelude.h"

namespace bloomkit::core {

inline constexpr size_t kTestGroup = 32;

template <class Index>
BLOOMKIT_INLINE uint8_t TestBit(const uint8_t *bytes, Index index) {
  return LoadLittle<uint32_t>(bytes + 4 * static_cast<size_t>(index / 32)) >> index % 32 & 1;
}

template <class Isa>
struct PlainSteps : Isa {
  // Of the lanes.
  static BLOOMKIT_INLINE uint64_t Sum(uint64_t words) { return words; }

  template <class Index>
  static BLOOMKIT_INLINE void TestGroup(const uint8_t *bytes, const Index *indexes,
                                        uint8_t *results) {
    BLOOMKIT_UNROLL
    for (size_t i = 0; i < kTestGroup; ++i) results[i] = TestBit(bytes, indexes[i]);
  }

  // How many of a window of ranks are at most `number`. All are within 2^15 of it, so the sign of
  // the difference in 16 bits tells.
  static BLOOMKIT_INLINE size_t CountAtMost(const uint16_t *ranks, uint16_t number) {
    uint16_t above = 0;
    for (size_t i = 0; i < RankIndex::kWindowLines; ++i) {
      above = static_cast<uint16_t>(above + (static_cast<uint16_t>(number - ranks[i]) >> 15));
    }
    return RankIndex::kWindowLines - above;
  }

  // Where set bit `number` of a word is. Any number below 64 is safe. It finds the byte and then
  // the bit from running totals. See Vigna, "Broadword Implementation of Rank/Select Queries",
  // 2008.
  static BLOOMKIT_INLINE uint64_t SelectInWord(uint64_t word, uint64_t number) {
    constexpr uint64_t kOnes = 0x0101010101010101;
    const auto bytes_at_most = [](uint64_t totals, uint64_t limit) {
      return ((((limit | 0x80) * kOnes - totals) >> 7 & kOnes) * kOnes >> 56) % 8;
    };
    uint64_t counts = word - (word >> 1 & 0x55 * kOnes);
    counts = (counts & 0x33 * kOnes) + (counts >> 2 & 0x33 * kOnes);
    const uint64_t totals = ((counts + (counts >> 4)) & 0x0f * kOnes) * kOnes;
    const uint64_t skipped = 8 * bytes_at_most(totals, number);
    const uint64_t spread = (word >> skipped & 0xff) * kOnes & 0x8040201008040201;
    const uint64_t bit_totals = ((spread + 0x7f * kOnes) >> 7 & kOnes) * kOnes;
    return skipped + bytes_at_most(bit_totals, number - (totals << 8 >> skipped & 0xff));
  }
};

}  // namespace bloomkit::core
