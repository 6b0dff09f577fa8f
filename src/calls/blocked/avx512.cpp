#include "calls/insert_queue.h"
#include "calls/routes.h"
#include "kernels/isa/prelude.h"
#include "kinds/blocked/blocked.h"

#ifdef BLOOMKIT_X86_KERNELS
#include <immintrin.h>

BLOOMKIT_TARGET_BEGIN(BLOOMKIT_AVX512)
#include "calls/blocked/routes.h"
#include "kernels/isa/avx512.h"

namespace bloomkit::core {

constinit const BlockedRoutes BlockedRoutes::kAvx512{MakeRoutes<ToOneBlock<Avx512>>()};

}  // namespace bloomkit::core
BLOOMKIT_TARGET_END
#endif
