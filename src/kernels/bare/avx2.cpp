#include "kernels/bare/layout.h"
#include "kernels/isa/prelude.h"

#ifdef BLOOMKIT_X86_KERNELS
#include <immintrin.h>

BLOOMKIT_TARGET_BEGIN(BLOOMKIT_AVX2)
#include "kernels/bare/loops.h"
#include "kernels/isa/avx2.h"

namespace bloomkit::core::bare {

constinit const Loops Loops::kAvx2 = MakeLoops<Avx2>();

}  // namespace bloomkit::core::bare
BLOOMKIT_TARGET_END
#endif
