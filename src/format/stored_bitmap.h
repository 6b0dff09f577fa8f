// A bitmap with all that its handle keeps.
#pragma once

#include "bitmap/bits.h"
#include "store/label.h"

struct BitmapImpl {
  bloomkit::core::Bits bits{bloomkit::core::Density::kSparse};
  bloomkit::core::Label label;
  bloomkit::core::Storage mapping;  // of the file that the bits borrow from, if any
};
