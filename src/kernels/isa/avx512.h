// The Isa for AVX-512: see prelude.h. Include <immintrin.h> first, and this after
// BLOOMKIT_TARGET_BEGIN(BLOOMKIT_AVX512).
#pragma once

#include "kernels/isa/vectors.h"

namespace bloomkit::core {
namespace {

struct Avx512 {
  using Words = uint64_t __attribute__((vector_size(64)));
  using HalfWords = uint32_t __attribute__((vector_size(32)));  // a Parquet block

  static BLOOMKIT_INLINE Words Salt(uint64_t hash, Words salts) {
    using Halves = uint32_t __attribute__((vector_size(64)));
    return Words(Halves(salts) * static_cast<uint32_t>(hash));
  }

  static BLOOMKIT_INLINE Words MultiplyHalves(Words a, Words b) {
    return Words(_mm512_mul_epu32(__m512i(a), __m512i(b)));
  }

  static BLOOMKIT_INLINE Words PopCount(Words words) {
    return Words(_mm512_popcnt_epi64(__m512i(words)));
  }

  static BLOOMKIT_INLINE uint8_t AnySet(Words words) {
    return _mm512_test_epi64_mask(__m512i(words), __m512i(words));
  }

  static BLOOMKIT_INLINE uint8_t AnySet(HalfWords halves) {
    return _mm256_test_epi32_mask(__m256i(halves), __m256i(halves));
  }

  static BLOOMKIT_INLINE uint8_t AnyEven(Words words) {
    return _mm512_testn_epi64_mask(__m512i(words), __m512i(Words{} + 1));
  }

  static BLOOMKIT_INLINE uint8_t NonZeroLanes(Words words) { return AnySet(words); }

  struct Pairs {
    Words low, high;
  };

  static BLOOMKIT_INLINE Pairs LoadPairs(const uint8_t *data, const uint64_t *offsets,
                                         ptrdiff_t shift) {
    const auto pair = [=](size_t lane) { return Load<__m128i>(data + offsets[lane] + shift); };
    const auto four_pairs = [=](size_t lane) {
      __m512i pairs = _mm512_inserti32x4(_mm512_castsi128_si512(pair(lane)), pair(lane + 2), 1);
      pairs = _mm512_inserti32x4(pairs, pair(lane + 4), 2);
      return _mm512_inserti32x4(pairs, pair(lane + 6), 3);
    };
    const __m512i even = four_pairs(0);
    const __m512i odd = four_pairs(1);
    return {Words(_mm512_unpacklo_epi64(even, odd)), Words(_mm512_unpackhi_epi64(even, odd))};
  }

  static BLOOMKIT_INLINE uint8_t LanesAbove(Words words, uint64_t limit) {
    return _mm512_cmpgt_epu64_mask(__m512i(words), __m512i(Words{} + limit));
  }

  static BLOOMKIT_INLINE uint8_t LanesWithin(Words words, uint64_t least, uint64_t most) {
    return _mm512_cmple_epu64_mask(__m512i(words - least), __m512i(Words{} + (most - least)));
  }

  static BLOOMKIT_INLINE Words IfAbove(Words words, uint64_t limit, Words a, Words b) {
    return Words(_mm512_mask_mov_epi64(__m512i(b), LanesAbove(words, limit), __m512i(a)));
  }

  static BLOOMKIT_INLINE Words SwapBytes(Words words) {
    const Words order = 0x0001020304050607 + Words{0, 1, 0, 1, 0, 1, 0, 1} * 0x0808080808080808;
    return Words(_mm512_shuffle_epi8(__m512i(words), __m512i(order)));
  }

  // Packs the positions of the set bits into bytes, then widens them eight at a time.
  static BLOOMKIT_INLINE void Decode(uint64_t word, uint64_t base, uint64_t *indexes) {
    constexpr Words kPositions =
        0x0706050403020100 + Words{0, 1, 2, 3, 4, 5, 6, 7} * 0x0808080808080808;
    // Merging, as on Zen the zeroing form waits for the register's old value.
    __m512i packed = _mm512_mask_compress_epi8(__m512i(kPositions), word, __m512i(kPositions));
    const uint64_t *end = indexes + std::popcount(word);
    do {
      const auto eight = _mm512_castsi512_si128(packed);
      Store(indexes, Words(_mm512_cvtepu8_epi64(eight)) + base);
      packed = _mm512_alignr_epi64(packed, packed, 1);
      indexes += 8;
    } while (indexes < end);
  }
};

}  // namespace
}  // namespace bloomkit::core
