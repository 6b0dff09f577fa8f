// The Isa for NEON: see kernels/isa/prelude.h.
#pragma once

#include <arm_neon.h>

#include "kernels/isa/vectors.h"

namespace bloomkit::core {
namespace {

struct Neon : Scalar {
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

  static BLOOMKIT_INLINE uint8_t NonZeroLanes(Words words) {
    return static_cast<uint8_t>(vaddvq_u64(uint64x2_t(Words(words != 0) & Words{1, 2})));
  }
};

}  // namespace
}  // namespace bloomkit::core
