#include "kernels/bare/layout.h"

#ifdef BLOOMKIT_NEON_KERNEL
#include "kernels/bare/loops.h"
#include "kernels/isa/neon.h"

namespace bloomkit::core::bare {

constinit const Loops Loops::kNeon = MakeLoops<Neon>();

}  // namespace bloomkit::core::bare
#endif
