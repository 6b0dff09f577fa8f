// Saving a sparse bitmap without storing its zeros.
#pragma once

#include "platform/file.h"

namespace bloomkit::core {

// A WriteSome that leaves holes for blocks of zeros, in a new file that will have `size` bytes.
class HoleWriter {
 public:
  HoleWriter(const File &file, uint64_t size) : file_(file), size_(size) {}

  // Takes the leading blocks that are all zero, or else those that are not.
  int64_t operator()(const void *bytes, size_t size) const;

 private:
  const File &file_;
  uint64_t size_;
  mutable uint64_t position_ = 0;
};

}  // namespace bloomkit::core
