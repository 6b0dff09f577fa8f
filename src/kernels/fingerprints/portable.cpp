#include "kernels/fingerprints/loops.h"

namespace bloomkit::core {

constinit const FingerprintLoops FingerprintLoops::kPortable =
    MakeFingerprintLoops<ScalarBuckets>();

}  // namespace bloomkit::core
