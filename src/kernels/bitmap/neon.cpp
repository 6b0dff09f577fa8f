#include "kernels/bitmap/scalar.h"

#ifdef BLOOMKIT_NEON_KERNEL
#include <arm_neon.h>

#include "kernels/bitmap/generic.h"

namespace bloomkit::core {
namespace {

struct Neon : BitmapScalar {
  using Words = uint64_t __attribute__((vector_size(16)));

  static BLOOMKIT_INLINE Words PopCount(Words words) {
    return Words(vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vcntq_u8(uint8x16_t(words))))));
  }

  static BLOOMKIT_INLINE uint64_t Sum(Words words) { return vaddvq_u64(uint64x2_t(words)); }

  // The subtraction stops at 0, and a shift by 64 gives 0. One by 128 would go the other way.
  static BLOOMKIT_INLINE uint64_t CountBeside(const uint8_t *bytes, uint64_t bit, uint64_t flip) {
    const auto count = [=](const uint8_t *pair, Words starts) {
      const uint32x4_t below =
          vminq_u32(uint32x4_t(vqsubq_u64(vdupq_n_u64(bit), uint64x2_t(starts))), vdupq_n_u32(64));
      const auto from_bit = Words(vshlq_u64(vdupq_n_u64(UINT64_MAX), int64x2_t(below)));
      return vcntq_u8(uint8x16_t(Load<Words>(pair) & ~(from_bit ^ flip)));
    };
    return vaddlvq_u8(vaddq_u8(count(bytes, Words{0, 64}), count(bytes + 16, Words{128, 192})));
  }
};

}  // namespace

constinit const BitmapLoops BitmapLoops::kNeon = MakeBitmapLoops<Neon>();

}  // namespace bloomkit::core
#endif
