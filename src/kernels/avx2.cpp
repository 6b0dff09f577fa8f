#include "kernels/isa/prelude.h"

#ifdef BLOOMKIT_X86_KERNELS
#include <immintrin.h>

#define XXH_VECTOR XXH_AVX2
BLOOMKIT_TARGET_BEGIN(BLOOMKIT_AVX2)
#include "kernels/generic.h"
#include "kernels/isa/avx2.h"

namespace bloomkit::core {

constinit const Kernel kAvx2Kernel = MakeKernel<Avx2>("avx2");

}  // namespace bloomkit::core
BLOOMKIT_TARGET_END
#endif
