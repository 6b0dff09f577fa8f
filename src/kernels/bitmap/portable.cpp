#include "kernels/bitmap/generic.h"

namespace bloomkit::core {

constinit const BitmapLoops BitmapLoops::kPortable = MakeBitmapLoops<PlainSteps<Scalar>>();

}  // namespace bloomkit::core
