#include "kernels/isa/prelude.h"

#ifdef BLOOMKIT_NEON_KERNEL
#include <arm_neon.h>

#include "kernels/ribbon/generic.h"

namespace bloomkit::core::ribbon {
namespace {

// Keys are located one at a time, since NEON has no 64-bit multiplication.
struct NeonOneKey : OneKey {
  static BLOOMKIT_INLINE uint8_t Parities(const uint8_t *first, const uint8_t *second,
                                          const uint64_t *coefficients) {
    const auto count_four_columns = [&](size_t at) {
      const uint32x4_t chosen =
          (Load<uint32x4_t>(first + at) & static_cast<uint32_t>(*coefficients)) ^
          (Load<uint32x4_t>(second + at) & static_cast<uint32_t>(*coefficients >> 32));
      return vcntq_u8(uint8x16_t(chosen));
    };
    const uint8x16_t halves = vpaddq_u8(count_four_columns(0), count_four_columns(16));
    const uint8x8_t counts = vget_low_u8(vpaddq_u8(halves, halves));
    return vaddv_u8(vtst_u8(counts, vdup_n_u8(1)) & vcreate_u8(0x8040201008040201));
  }
};

struct Neon {
  using Words = uint64_t __attribute__((vector_size(16)));

  template <size_t kDistance>
  static BLOOMKIT_INLINE Words SwapLanes(Words words) {
    return Words{words[kDistance], words[0]};
  }
};

}  // namespace

constinit const Loops Loops::kNeon = MakeLoops<Neon, NeonOneKey>();

}  // namespace bloomkit::core::ribbon
#endif
