#include "kernels/prelude.h"

#ifdef BLOOMKIT_NEON_KERNEL
#include <arm_neon.h>

#include "kernels/generic.h"

namespace bloomkit::core {
namespace {

// It needs no MultiplyHalves, as Scalar does its 64-bit multiplication.
struct Neon {
  using Words = uint64_t __attribute__((vector_size(16)));
  using HalfWords = uint32_t __attribute__((vector_size(16)));

  static BLOOMKIT_INLINE Words Salt(uint64_t hash, Words salts) {
    return Words(HalfWords(salts) * static_cast<uint32_t>(hash));
  }

  static BLOOMKIT_INLINE Words PopCount(Words words) {
    return Words(vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vcntq_u8(uint8x16_t(words))))));
  }

  template <class Vector>
  static BLOOMKIT_INLINE uint8_t AnySet(Vector vector) {
    return vmaxvq_u32(uint32x4_t(vector)) != 0 ? 1 : 0;
  }

  static BLOOMKIT_INLINE void Decode(uint64_t word, uint64_t base, uint64_t *indexes) {
    Scalar::Decode(word, base, indexes);
  }
};

}  // namespace

constinit const Kernel kNeonKernel = MakeKernel<Neon, Scalar>("neon");

}  // namespace bloomkit::core
#endif
