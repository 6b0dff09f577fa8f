#include "kernels/bitmap/generic.h"

namespace bloomkit::core {

constinit const BitmapLoops BitmapLoops::kPortable = MakeBitmapLoops<BitmapScalar>();

}  // namespace bloomkit::core
