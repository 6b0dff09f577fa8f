#include "kernels/isa/prelude.h"
#include "kernels/ribbon/loops.h"

#ifdef BLOOMKIT_X86_KERNELS
#include <immintrin.h>

BLOOMKIT_TARGET_BEGIN(BLOOMKIT_AVX512)
#include "kernels/isa/avx512.h"
#include "kernels/ribbon/generic.h"

namespace bloomkit::core::ribbon {
namespace {

struct Avx512Ribbon : Avx512 {
  static BLOOMKIT_INLINE uint8_t Parities(const uint8_t *first, const uint8_t *second,
                                          const uint64_t *coefficients) {
    using Columns = HalfWords;
    const auto *const halves = reinterpret_cast<const uint8_t *>(coefficients);
    const Columns chosen = (Load<Columns>(first) & Load<uint32_t>(halves)) ^
                           (Load<Columns>(second) & Load<uint32_t>(halves + 4));
    return _mm256_test_epi32_mask(_mm256_popcnt_epi32(__m256i(chosen)), __m256i(Columns{} + 1));
  }

  // Two keys share a vector.
  static BLOOMKIT_INLINE void LaneParities(const uint8_t *blocks, const uint64_t *first_at,
                                           const uint64_t *second_at, const uint64_t *coefficients,
                                           uint8_t *sums) {
    const auto halves = Load<__m512i>(coefficients);
    const auto chosen = [&](const uint64_t *at, uint64_t half) {
      const __m512i columns = _mm512_inserti64x4(
          _mm512_castsi256_si512(Load<__m256i>(blocks + at[0])), Load<__m256i>(blocks + at[1]), 1);
      constexpr Words kSecondKey = Words{0, 0, 0, 0, 1, 1, 1, 1} * 0x200000002;
      const auto from = __m512i(kSecondKey + half * 0x100000001);
      return columns & _mm512_permutexvar_epi32(from, halves);
    };
    BLOOMKIT_UNROLL
    for (size_t key = 0; key < 8; key += 2) {
      const __m512i slots = chosen(first_at + key, 2 * key) ^ chosen(second_at + key, 2 * key + 1);
      Store(sums + key, _mm512_test_epi32_mask(_mm512_popcnt_epi32(slots), _mm512_set1_epi32(1)));
    }
  }

  static BLOOMKIT_INLINE Words LoadBytes(const uint8_t *bytes) {
    return Words(_mm512_cvtepu8_epi64(_mm_cvtsi64_si128(Load<int64_t>(bytes))));
  }

  template <size_t kDistance>
  static BLOOMKIT_INLINE Words SwapLanes(Words words) {
    constexpr Words kLanes{0, 1, 2, 3, 4, 5, 6, 7};
    return Words(_mm512_permutexvar_epi64(__m512i(kLanes ^ kDistance), __m512i(words)));
  }
};

}  // namespace

constinit const Loops Loops::kAvx512 = MakeLoops<Avx512Ribbon, Avx512Ribbon>();

}  // namespace bloomkit::core::ribbon
BLOOMKIT_TARGET_END
#endif
