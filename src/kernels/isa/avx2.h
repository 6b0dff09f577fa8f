// The Isa for AVX2: see prelude.h. Include <immintrin.h> first, and this after
// BLOOMKIT_TARGET_BEGIN(BLOOMKIT_AVX2).
#pragma once

#include "kernels/isa/vectors.h"

namespace bloomkit::core {
namespace {

struct Avx2 : Scalar {
  using Words = uint64_t __attribute__((vector_size(32)));
  using HalfWords = uint32_t __attribute__((vector_size(32)));

  static BLOOMKIT_INLINE Words Salt(uint64_t hash, Words salts) {
    return Words(HalfWords(salts) * static_cast<uint32_t>(hash));
  }

  static BLOOMKIT_INLINE Words MultiplyHalves(Words a, Words b) {
    return Words(_mm256_mul_epu32(__m256i(a), __m256i(b)));
  }

  // Two multiplications, where the compiler takes three.
  static BLOOMKIT_INLINE Words Multiply(Words a, Words b) {
    const auto crossed = Words(HalfWords(a) * HalfWords(b << 32 | b >> 32));
    const auto tops = Words(_mm256_blend_epi32(__m256i{}, __m256i(crossed), 0xaa));
    return MultiplyHalves(a, b) + (crossed << 32) + tops;
  }

  // The same as Salt(...) >> 58 on that half of the salts, but one multiplication serves both.
  static BLOOMKIT_INLINE Words SixBitsOfSalted(uint64_t hash, const std::array<uint32_t, 8> &s,
                                               size_t half) {
    const HalfWords salted =
        HalfWords{s[0], s[4], s[1], s[5], s[2], s[6], s[3], s[7]} * static_cast<uint32_t>(hash);
    if (half == 1) return Words(salted) >> 58;
    // A shift by 32 clears the top half of each word.
    return Words(
        _mm256_srlv_epi32(__m256i(salted), __m256i(HalfWords{26, 32, 26, 32, 26, 32, 26, 32})));
  }

  // Looks each nibble up in a register. See Mula, Kurz and Lemire, "Faster Population Counts Using
  // AVX2 Instructions", 2016. Adding 4 to one table and taking the other from 4 lets the sum of
  // absolute differences add the two as well.
  static BLOOMKIT_INLINE Words PopCount(Words words) {
    constexpr uint64_t kNibbles = 0x0f0f0f0f0f0f0f0f;
    constexpr uint64_t kFours = 0x0404040404040404;
    constexpr Words kCounts{0x0302020102010100, 0x0403030203020201, 0x0302020102010100,
                            0x0403030203020201};
    const __m256i low = _mm256_shuffle_epi8(__m256i(kFours + kCounts), __m256i(words & kNibbles));
    const __m256i high =
        _mm256_shuffle_epi8(__m256i(kFours - kCounts), __m256i(words >> 4 & kNibbles));
    return Words(_mm256_sad_epu8(low, high));
  }

  template <class Vector>
  static BLOOMKIT_INLINE uint8_t AnySet(Vector vector) {
    return _mm256_testz_si256(__m256i(vector), __m256i(vector)) == 0 ? 1 : 0;
  }

  template <class Vector>
  static BLOOMKIT_INLINE uint8_t AnyEven(Vector vector) {
    return _mm256_testc_si256(__m256i(vector), __m256i(Vector{} + 1)) == 0 ? 1 : 0;
  }

  static BLOOMKIT_INLINE uint8_t NonZeroLanes(Words words) {
    return static_cast<uint8_t>(_mm256_movemask_pd(__m256d(words == 0)) ^ 15);
  }

  struct Pairs {
    Words low, high;
  };

  static BLOOMKIT_INLINE Pairs LoadPairs(const uint8_t *data, const uint64_t *offsets,
                                         ptrdiff_t shift) {
    const auto pair = [=](size_t lane) { return Load<__m128i>(data + offsets[lane] + shift); };
    const __m256i even = _mm256_set_m128i(pair(2), pair(0));
    const __m256i odd = _mm256_set_m128i(pair(3), pair(1));
    return {Words(_mm256_unpacklo_epi64(even, odd)), Words(_mm256_unpackhi_epi64(even, odd))};
  }

  // In these two, the sign bit of a difference is the comparison.
  static BLOOMKIT_INLINE uint8_t LanesWithin(Words words, uint64_t least, uint64_t most) {
    return static_cast<uint8_t>(
        _mm256_movemask_pd(__m256d((least - 1 - words) & (words - (most + 1)))));
  }

  static BLOOMKIT_INLINE uint8_t LanesAbove(Words words, uint64_t limit) {
    return static_cast<uint8_t>(_mm256_movemask_pd(__m256d(limit - words)));
  }

  static BLOOMKIT_INLINE Words IfAbove(Words words, uint64_t limit, Words a, Words b) {
    return Words(_mm256_blendv_pd(__m256d(b), __m256d(a), __m256d(limit - words)));
  }

  static BLOOMKIT_INLINE Words PickBytes(Words words, uint64_t order) {
    return Words(_mm256_shuffle_epi8(__m256i(words),
                                     __m256i(order + Words{0, 1, 0, 1} * 0x0808080808080808)));
  }

  static BLOOMKIT_INLINE Words SwapBytes(Words words) {
    return PickBytes(words, 0x0001020304050607);
  }
};

}  // namespace
}  // namespace bloomkit::core
