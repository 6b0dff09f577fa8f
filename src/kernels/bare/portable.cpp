#include "kernels/bare/loops.h"

namespace bloomkit::core::bare {

constinit const Loops Loops::kPortable = MakeLoops<Scalar>();

}  // namespace bloomkit::core::bare
