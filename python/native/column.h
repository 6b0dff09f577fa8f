// Values that lie in arrays, which can be read without the GIL.
#pragma once

#include <optional>
#include <span>

#include "run.h"

namespace bloomkit::python {

struct Array {
  enum Layout { kNulls, kBits, kSigned, kUnsigned, kFixed, kOffsets32, kOffsets64, kViews };
  enum Meaning { kItself, kText, kBoolean, kFloat, kDecimal, kTime, kUuid };

  Layout layout = kNulls;
  size_t width = 0;  // of an item: a number, a fixed-size key, an offset or a view
  Meaning meaning = kItself;
  int scale = 0;          // a decimal's
  bool may_fail = false;  // even a text filter may refuse some of these values
  TimeType time{};

  size_t size = 0;
  ptrdiff_t stride = 0;  // from one item to the next
  const uint8_t *items = nullptr;
  std::span<const void *> heaps{};  // where offsets or views lead; for views, their sizes come last
  const uint8_t *validity = nullptr;  // a clear bit is a null
  size_t first_bit = 0;               // of `validity`, and of items that are bits
};

inline BloomStatus RefuseMalformed() {
  return Refuse(PyExc_ValueError,
                "the Arrow array is malformed: it refers past the end of a field, a dictionary or "
                "a buffer; for a slice of a Polars struct, pass series.struct.unnest()");
}

// Each call reads `count` rows from `first`. A row also counts as null if `table` says that it is.
struct Column {
  // The column's integers or bytes, if the C API can read them in place: 1.5 times as fast.
  std::optional<Keys> InPlace(size_t first, size_t count, Reading reading) const;

  // Copies the column's integers, or the places of its strings, into the run.
  BloomStatus Gather(size_t first, size_t count, const Array &table, Run &run,
                     Keys &gathered) const;

  // Converts values such as floats and dates to keys, and puts those in the run.
  BloomStatus GatherValues(size_t first, size_t count, const Array &table, Reading reading,
                           Run &run, Keys &gathered) const;

  BloomStatus FirstKey(const Array &table, Run &run, Key &first) const;

  // Writes the text of row i to fields[i * width], unless the row is null.
  BloomStatus ReadFields(size_t first, size_t count, const Array &table, Run &run,
                         BloomSlice *fields, size_t width) const;

  Array values;
  std::optional<Array> indexes;  // into the values, if those are a dictionary
};

}  // namespace bloomkit::python
