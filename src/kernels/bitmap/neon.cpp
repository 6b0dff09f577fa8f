#include "kernels/bitmap/scalar.h"

#ifdef BLOOMKIT_NEON_KERNEL
#include "kernels/bitmap/generic.h"
#include "kernels/isa/neon.h"

namespace bloomkit::core {
namespace {

struct BitmapNeon : PlainSteps<Neon> {
  static BLOOMKIT_INLINE uint64_t Sum(Words words) { return vaddvq_u64(uint64x2_t(words)); }
};

}  // namespace

constinit const BitmapLoops BitmapLoops::kNeon = MakeBitmapLoops<BitmapNeon>();

}  // namespace bloomkit::core
#endif
