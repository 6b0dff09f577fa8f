// Keys that lie in arrays, which can be read without the GIL.
#pragma once

#include <optional>

#include "run.h"

namespace bloomkit::python {

struct Array {
  enum Layout { kNulls, kSigned, kUnsigned, kFixed, kOffsets32, kOffsets64, kViews };

  Layout layout = kNulls;
  size_t size = 0;
  size_t width = 0;      // of an item: an integer, a fixed-size key, an offset or a view
  ptrdiff_t stride = 0;  // from one item to the next
  const uint8_t *items = nullptr;
  const void *const *heaps = nullptr;  // the bytes that offsets or views lead to
  const uint8_t *validity = nullptr;   // a clear bit is a null
  size_t first_validity_bit = 0;
};

struct Column {
  size_t rows() const { return indexes ? indexes->size : values.size; }

  // The keys of `count` rows from `first`, if the C API can take them where they lie.
  std::optional<Keys> InPlace(size_t first, size_t count) const;

  BloomStatus Send(size_t first, size_t count, const BatchCall &call, Run &run,
                   uint8_t *answers) const;

  Array values;
  std::optional<Array> indexes;  // into the values, if those are a dictionary
};

}  // namespace bloomkit::python
