#include "kernels/fingerprints/loops.h"

#ifdef BLOOMKIT_NEON_KERNEL
#include <arm_neon.h>

#include "kernels/isa/vectors.h"

namespace bloomkit::core {
namespace {

struct NeonBuckets : ScalarBuckets {
  using Slots = uint16_t __attribute__((vector_size(16)));

  static BLOOMKIT_INLINE uint32_t Candidates(const uint8_t *bucket, uint16_t slot) {
    constexpr Slots kBits{1, 2, 4, 8, 16, 32, 64, 128};
    const auto matches = [=](size_t at) {
      const auto slots = Load<Slots>(bucket + at);
      return Slots(((slots ^ slot) & (slots ^ -slots)) == 0) & kBits;
    };
    const uint32_t low = vaddvq_u16(uint16x8_t(matches(0) | matches(16) << 8));
    const uint32_t high = vaddvq_u16(uint16x8_t(matches(32) | matches(48) << 8));
    return low | high << 16;
  }
};

}  // namespace

constinit const FingerprintLoops FingerprintLoops::kNeon = MakeFingerprintLoops<NeonBuckets>();

}  // namespace bloomkit::core
#endif
