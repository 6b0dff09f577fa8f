#include "calls/insert_queue.h"
#include "calls/routes.h"
#include "kernels/isa/prelude.h"
#include "kinds/blocked/blocked.h"

#ifdef BLOOMKIT_NEON_KERNEL
#include "calls/blocked/routes.h"
#include "kernels/isa/neon.h"

namespace bloomkit::core {

constinit const BlockedRoutes BlockedRoutes::kNeon{MakeRoutes<ToOneBlock<Neon>>()};

}  // namespace bloomkit::core
#endif
