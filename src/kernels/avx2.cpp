#include "kernels/prelude.h"

#ifdef BLOOMKIT_X86_KERNELS
#include <immintrin.h>

BLOOMKIT_TARGET_BEGIN("avx2,bmi,bmi2,popcnt")
#include "kernels/generic.h"

namespace bloomkit::core {
namespace {

struct Avx2 {
  using Words = uint64_t __attribute__((vector_size(32)));
  using HalfWords = uint32_t __attribute__((vector_size(32)));

  static BLOOMKIT_INLINE Words Salt(uint64_t hash, Words salts) {
    return Words(HalfWords(salts) * static_cast<uint32_t>(hash));
  }

  static BLOOMKIT_INLINE Words MultiplyHalves(Words a, Words b) {
    return Words(_mm256_mul_epu32(__m256i(a), __m256i(b)));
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

  static BLOOMKIT_INLINE void Decode(uint64_t word, uint64_t base, uint64_t *indexes) {
    Scalar::Decode(word, base, indexes);
  }
};

}  // namespace

constinit const Kernel kAvx2Kernel = MakeKernel<Avx2>("avx2");

}  // namespace bloomkit::core
BLOOMKIT_TARGET_END
#endif
