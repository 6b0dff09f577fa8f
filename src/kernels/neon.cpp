#include "kernels/isa/prelude.h"

#ifdef BLOOMKIT_NEON_KERNEL
#include "kernels/generic.h"
#include "kernels/isa/neon.h"

namespace bloomkit::core {

constinit const Kernel kNeonKernel = MakeKernel<Neon, Scalar>("neon");

}  // namespace bloomkit::core
#endif
