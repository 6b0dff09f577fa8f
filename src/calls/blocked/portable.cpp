#include "calls/insert_queue.h"
#include "calls/routes.h"
#include "kernels/isa/prelude.h"
#include "kinds/blocked/blocked.h"

// Last, as it needs the others.
#include "calls/blocked/routes.h"

namespace bloomkit::core {

constinit const BlockedRoutes BlockedRoutes::kPortable{MakeRoutes<ToOneBlock<Scalar>>()};

}  // namespace bloomkit::core
