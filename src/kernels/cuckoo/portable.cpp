#include "kernels/cuckoo/loops.h"

namespace bloomkit::core {

constinit const CuckooLoops CuckooLoops::kPortable = MakeCuckooLoops<OneLane>();

#ifdef BLOOMKIT_NEON_KERNEL
// NEON has only two lanes, and no 64-bit multiplication.
constinit const CuckooLoops CuckooLoops::kNeon = MakeCuckooLoops<OneLane>();
#endif

}  // namespace bloomkit::core
