// A batch of one or more columns of one length. Each row is a key.
#pragma once

#include "column.h"

namespace bloomkit::python {

struct Table {
  // False, with an exception set, if there are no columns or too many.
  bool MakeColumns(size_t count);

  // Whether some column has values that may be refused, such as floats.
  bool MayHoldBadKeys() const;

  // The keys of `count` rows from `first`, if the C API can read them without a copy.
  std::optional<Keys> InPlace(size_t first, size_t count, Reading reading) const;

  BloomStatus Send(size_t first, size_t count, const BatchCall &call, Run &run,
                   uint8_t *answers) const;

  Array rows;  // says only how many rows there are, and which are null as a whole
  std::unique_ptr<Column[]> columns;
  size_t width = 0;
  Buffer buffer;  // keeps a memoryview from being released
};

}  // namespace bloomkit::python
