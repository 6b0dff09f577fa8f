#include "kernels/bitmap/scalar.h"

#ifdef BLOOMKIT_X86_KERNELS
#include <immintrin.h>

BLOOMKIT_TARGET_BEGIN("avx2,bmi,bmi2,popcnt")
#include "kernels/bitmap/generic.h"

namespace bloomkit::core {
namespace {

struct Avx2 : BitmapScalar {
  using Words = uint64_t __attribute__((vector_size(32)));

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

  static BLOOMKIT_INLINE uint64_t Sum(Words words) {
    const __m128i pair = _mm_add_epi64(_mm256_castsi256_si128(__m256i(words)),
                                       _mm256_extracti128_si256(__m256i(words), 1));
    return static_cast<uint64_t>(_mm_cvtsi128_si64(_mm_add_epi64(pair, _mm_srli_si128(pair, 8))));
  }

  static BLOOMKIT_INLINE uint8_t AnySet(Words words) {
    return _mm256_testz_si256(__m256i(words), __m256i(words)) == 0 ? 1 : 0;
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
};

}  // namespace

constinit const BitmapLoops BitmapLoops::kAvx2 = MakeBitmapLoops<Avx2>();

}  // namespace bloomkit::core
BLOOMKIT_TARGET_END
#endif
