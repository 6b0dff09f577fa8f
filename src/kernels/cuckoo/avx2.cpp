#include "kernels/cuckoo/buckets.h"
#include "kernels/isa/prelude.h"

#ifdef BLOOMKIT_X86_KERNELS
#include <immintrin.h>

BLOOMKIT_TARGET_BEGIN(BLOOMKIT_AVX2)
#include "kernels/cuckoo/loops.h"
#include "kernels/isa/avx2.h"

namespace bloomkit::core {
namespace {

struct Avx2Cuckoo : Avx2 {
  // Plain loads, since the gather instruction is slow on many CPUs.
  static BLOOMKIT_INLINE Words Gather(const uint8_t *bytes, const uint64_t *bits) {
    return Words{OneLane::Gather(bytes, bits), OneLane::Gather(bytes, bits + 1),
                 OneLane::Gather(bytes, bits + 2), OneLane::Gather(bytes, bits + 3)};
  }
};

}  // namespace

constinit const CuckooLoops CuckooLoops::kAvx2 = MakeCuckooLoops<Avx2Cuckoo>();

}  // namespace bloomkit::core
BLOOMKIT_TARGET_END
#endif
