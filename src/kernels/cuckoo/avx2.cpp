#include "kernels/cuckoo/buckets.h"
#include "kernels/prelude.h"

#ifdef BLOOMKIT_X86_KERNELS
#include <immintrin.h>

BLOOMKIT_TARGET_BEGIN("avx2,bmi,bmi2,popcnt")
#include "kernels/cuckoo/loops.h"

namespace bloomkit::core {
namespace {

struct Avx2 {
  using Words = uint64_t __attribute__((vector_size(32)));

  static BLOOMKIT_INLINE Words MultiplyHalves(Words a, Words b) {
    return Words(_mm256_mul_epu32(__m256i(a), __m256i(b)));
  }

  static BLOOMKIT_INLINE uint8_t NonZeroLanes(Words words) {
    return static_cast<uint8_t>(_mm256_movemask_pd(__m256d(words == 0)) ^ 15);
  }

  // Plain loads, since the gather instruction is slow on many CPUs.
  static BLOOMKIT_INLINE Words Gather(const uint8_t *bytes, const uint64_t *bits) {
    return Words{OneLane::Gather(bytes, bits), OneLane::Gather(bytes, bits + 1),
                 OneLane::Gather(bytes, bits + 2), OneLane::Gather(bytes, bits + 3)};
  }
};

}  // namespace

constinit const CuckooLoops CuckooLoops::kAvx2 = MakeCuckooLoops<Avx2>();

}  // namespace bloomkit::core
BLOOMKIT_TARGET_END
#endif
