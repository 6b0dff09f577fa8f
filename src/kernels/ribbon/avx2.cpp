#include "kernels/isa/prelude.h"
#include "kernels/ribbon/loops.h"

#ifdef BLOOMKIT_X86_KERNELS
#include <immintrin.h>

BLOOMKIT_TARGET_BEGIN(BLOOMKIT_AVX2)
#include "kernels/isa/avx2.h"
#include "kernels/ribbon/generic.h"

namespace bloomkit::core::ribbon {
namespace {

using Columns = uint32_t __attribute__((vector_size(32)));
using HalfColumns = uint16_t __attribute__((vector_size(32)));

// The slots that one key chooses, with its two blocks laid over each other.
BLOOMKIT_INLINE Columns Chosen(const uint8_t *first, const uint8_t *second,
                               const uint64_t *coefficients) {
  const auto *const halves = reinterpret_cast<const uint8_t *>(coefficients);
  return (Load<Columns>(first) & Load<uint32_t>(halves)) ^
         (Load<Columns>(second) & Load<uint32_t>(halves + 4));
}

struct Avx2Ribbon : Avx2 {
  static BLOOMKIT_INLINE uint8_t Parities(const uint8_t *first, const uint8_t *second,
                                          const uint64_t *coefficients) {
    Columns slots = Chosen(first, second, coefficients);
    slots ^= slots << 1;
    slots ^= slots << 2;
    slots = (slots & 0x88888888) * 0x11111111;  // adds the nibbles' parities into the top bit
    return static_cast<uint8_t>(_mm256_movemask_ps(__m256(slots)));
  }

  static BLOOMKIT_INLINE Words LoadBytes(const uint8_t *bytes) {
    return Words(_mm256_cvtepu8_epi64(_mm_cvtsi32_si128(Load<int32_t>(bytes))));
  }

  // Folds four keys' 32-bit columns into the bytes of one vector, so they share the last steps.
  static BLOOMKIT_INLINE void LaneParities(const uint8_t *blocks, const uint64_t *first_at,
                                           const uint64_t *second_at, const uint64_t *coefficients,
                                           uint8_t *sums) {
    const auto even =
        FoldTwoKeys(Chosen(blocks + first_at[0], blocks + second_at[0], coefficients),
                    Chosen(blocks + first_at[2], blocks + second_at[2], coefficients + 2));
    const auto odd =
        FoldTwoKeys(Chosen(blocks + first_at[1], blocks + second_at[1], coefficients + 1),
                    Chosen(blocks + first_at[3], blocks + second_at[3], coefficients + 3));
    HalfColumns bytes = (even ^ even << 8) >> 8 | (odd ^ odd >> 8) << 8;
    bytes ^= bytes << 4;
    bytes ^= bytes << 2;
    bytes ^= bytes << 1;
    // From four keys for each column to eight columns for each key.
    constexpr Words kByKey{0x0d0905010c080400, 0x0f0b07030e0a0602, 0x0d0905010c080400,
                           0x0f0b07030e0a0602};
    const __m256i ordered =
        _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(__m256i(bytes), __m256i(kByKey)),
                                    __m256i(Columns{0, 4, 1, 5, 2, 6, 3, 7}));
    Store(sums, _mm256_movemask_epi8(ordered));
  }

  template <size_t kDistance>
  static BLOOMKIT_INLINE Words SwapLanes(Words words) {
    if constexpr (kDistance == 1) return Words(_mm256_shuffle_epi32(__m256i(words), 0x4e));
    return Words(_mm256_permute4x64_epi64(__m256i(words), 0x4e));
  }

 private:
  static BLOOMKIT_INLINE HalfColumns FoldTwoKeys(Columns a, Columns b) {
    return HalfColumns(_mm256_blend_epi16(__m256i(a ^ a >> 16), __m256i(b ^ b << 16), 0xaa));
  }
};

}  // namespace

constinit const Loops Loops::kAvx2 = MakeLoops<Avx2Ribbon, Avx2Ribbon>();

}  // namespace bloomkit::core::ribbon
BLOOMKIT_TARGET_END
#endif
