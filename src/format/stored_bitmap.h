// A bitmap with all that its handle keeps.
#pragma once

#include "bitmap/bits.h"
#include "platform/file.h"
#include "store/label.h"

struct BitmapImpl {
  bloomkit::core::Bits bits{bloomkit::core::Density::kSparse};
  bloomkit::core::Label label;
  bloomkit::core::Storage mapping;  // of the file that the bits borrow from, if any
  // Whether others may change the bits at any time: it is shared, or is a view of one that is.
  bool live = false;
  bloomkit::core::File file;  // a shared one's, to sync
};
