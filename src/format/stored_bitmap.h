// A bitmap with all that its handle keeps.
#pragma once

#include "bitmap/bits.h"
#include "bitmap/revisions.h"
#include "platform/file.h"
#include "store/label.h"

struct BitmapImpl {
  bloomkit::core::Bits bits{bloomkit::core::Density::kSparse};
  bloomkit::core::Label label;
  bloomkit::core::Storage mapping;  // of the file that the bits borrow from, if any
  // Whether others may change the bits at any time: it is shared, or is a view of one that is.
  bool live = false;
  bloomkit::core::File file;  // a shared one's, to sync
  bloomkit::core::Revisions revisions = {};

  // An index may outlive the handle. It then finds no bits here, and the last holder frees this.
  bloomkit::core::MovableAtomic holders{1};
  bool destroyed = false;

  void Destroy() {
    bits = {};
    mapping = {};
    destroyed = true;
    revisions.NoteChange();
    Leave();
  }
  void Leave() {
    if (--holders == 0) bloomkit::core::Delete(this);
  }
};
