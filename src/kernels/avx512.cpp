#include "kernels/isa/prelude.h"

#ifdef BLOOMKIT_X86_KERNELS
#include <immintrin.h>

#define XXH_VECTOR XXH_AVX512
BLOOMKIT_TARGET_BEGIN(BLOOMKIT_AVX512)
#include "kernels/generic.h"
#include "kernels/isa/avx512.h"

namespace bloomkit::core {

constinit const Kernel kAvx512Kernel = MakeKernel<Avx512>("avx512");

}  // namespace bloomkit::core
BLOOMKIT_TARGET_END
#endif
