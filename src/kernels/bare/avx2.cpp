#include "kernels/bare/layout.h"
#include "kernels/isa/prelude.h"

#ifdef BLOOMKIT_X86_KERNELS
#include <immintrin.h>

BLOOMKIT_TARGET_BEGIN(BLOOMKIT_AVX2)
#include "kernels/bare/loops.h"
#include "kernels/isa/avx2.h"

namespace bloomkit::core::bare {
namespace {

struct BareAvx2 : Avx2 {
  static BLOOMKIT_INLINE uint32_t TopBits(const uint8_t *bytes) {
    return static_cast<uint32_t>(_mm256_movemask_epi8(Load<__m256i>(bytes)));
  }

  static BLOOMKIT_INLINE int HasScatteredRound(const uint8_t *bytes, Layout layout, uint64_t hash,
                                               uint32_t probes) {
    const auto salted = Words(Load<HalfWords>(kSalts.data()) * static_cast<uint32_t>(hash));
    const Words range = Words{} + layout.scattered_bits();
    const auto bits =
        HalfWords(_mm256_blend_epi32(__m256i(MultiplyHalves(salted, range) >> 32),
                                     __m256i(MultiplyHalves(salted >> 32, range)), 0xaa));

    // Each lane reads four bytes, which must not go past the end.
    const HalfWords last = HalfWords{} + static_cast<uint32_t>(layout.size - 4);
    const auto offsets = HalfWords(_mm256_min_epu32(__m256i(bits / 8), __m256i(last)));
    const auto words = HalfWords(
        _mm256_i32gather_epi32(reinterpret_cast<const int *>(bytes), __m256i(offsets), 1));
    const auto wanted = HalfWords(HalfWords{0, 1, 2, 3, 4, 5, 6, 7} < probes) & 1;
    return _mm256_testc_si256(__m256i(words >> (bits - 8 * offsets)), __m256i(wanted));
  }
};

}  // namespace

constinit const Loops Loops::kAvx2 = MakeLoops<BareAvx2>();

}  // namespace bloomkit::core::bare
BLOOMKIT_TARGET_END
#endif
