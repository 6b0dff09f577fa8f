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

  static BLOOMKIT_INLINE uint8_t AnySet(Words words) {
    return vmaxvq_u32(uint32x4_t(words)) != 0 ? 1 : 0;
  }
};

}  // namespace

constinit const BitmapLoops BitmapLoops::kNeon = MakeBitmapLoops<Neon>();

}  // namespace bloomkit::core
#endif
