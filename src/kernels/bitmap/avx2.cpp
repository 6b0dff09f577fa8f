#include "kernels/bitmap/scalar.h"

#ifdef BLOOMKIT_X86_KERNELS
#include <immintrin.h>

BLOOMKIT_TARGET_BEGIN(BLOOMKIT_AVX2)
#include "kernels/bitmap/generic.h"
#include "kernels/isa/avx2.h"

namespace bloomkit::core {
namespace {

struct BitmapAvx2 : Avx2 {
  static BLOOMKIT_INLINE uint64_t Sum(Words words) {
    const __m128i pair = _mm_add_epi64(_mm256_castsi256_si128(__m256i(words)),
                                       _mm256_extracti128_si256(__m256i(words), 1));
    return static_cast<uint64_t>(_mm_cvtsi128_si64(_mm_add_epi64(pair, _mm_srli_si128(pair, 8))));
  }

  static BLOOMKIT_INLINE size_t CountAtMost(const uint16_t *ranks, uint16_t number) {
    const __m256i numbers = _mm256_set1_epi16(static_cast<int16_t>(number));
    const __m256i signs = _mm256_packs_epi16(_mm256_sub_epi16(numbers, Load<__m256i>(ranks)),
                                             _mm256_sub_epi16(numbers, Load<__m256i>(ranks + 16)));
    return static_cast<size_t>(std::popcount(~static_cast<uint32_t>(_mm256_movemask_epi8(signs))));
  }

  static BLOOMKIT_INLINE uint64_t SelectInWord(uint64_t word, uint64_t number) {
    return _tzcnt_u64(_pdep_u64(uint64_t{1} << number, word));
  }

  // Broadcasts and blends are faster than a gather instruction, and 1.5 times as fast as plain
  // code.
  template <class Index>
  static BLOOMKIT_INLINE __m256i TestEight(const uint8_t *bytes, const Index *indexes) {
    const auto load = [=](size_t i) {
      return _mm256_set1_epi32(Load<int32_t>(bytes + 4 * static_cast<size_t>(indexes[i] / 32)));
    };
    const auto pair = [=](size_t i) { return _mm256_blend_epi32(load(i), load(i + 1), 0xaa); };
    const auto four = [=](size_t i) { return _mm256_blend_epi32(pair(i), pair(i + 2), 0xcc); };
    auto lows = Load<__m256i>(indexes);
    if constexpr (sizeof(Index) == 8) {
      const __m256 halves = _mm256_shuffle_ps(__m256(lows), Load<__m256>(indexes + 4), 0x88);
      lows = _mm256_permute4x64_epi64(__m256i(halves), 0xd8);
    }
    return __m256i(HalfWords(_mm256_blend_epi32(four(0), four(4), 0xf0)) >> (HalfWords(lows) & 31) &
                   1);
  }

  template <class Index>
  static BLOOMKIT_INLINE void TestGroup(const uint8_t *bytes, const Index *indexes,
                                        uint8_t *results) {
    const auto sixteen = [=](size_t i) {
      return _mm256_packs_epi32(TestEight(bytes, indexes + i), TestEight(bytes, indexes + i + 8));
    };
    const __m256i packed = _mm256_packs_epi16(sixteen(0), sixteen(16));
    Store(results, _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
  }
};

}  // namespace

constinit const BitmapLoops BitmapLoops::kAvx2 = MakeBitmapLoops<BitmapAvx2>();

}  // namespace bloomkit::core
BLOOMKIT_TARGET_END
#endif
