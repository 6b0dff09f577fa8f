// Arrow's C data and stream interfaces, through which data frame libraries hand over columns:
// https://arrow.apache.org/docs/format/CDataInterface.html
#pragma once

#include <string_view>

#include "table.h"

namespace bloomkit::python {

// The specification fixes these three layouts, and has each consumer declare them for itself.
struct ArrowSchema {
  const char *format, *name, *metadata;
  int64_t flags, n_children;
  ArrowSchema **children, *dictionary;
  void (*release)(ArrowSchema *);
  void *private_data;
};

struct ArrowArray {
  int64_t length, null_count, offset, n_buffers, n_children;
  const void **buffers;
  ArrowArray **children, *dictionary;
  void (*release)(ArrowArray *);
  void *private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream *, ArrowSchema *);
  int (*get_next)(ArrowArrayStream *, ArrowArray *);
  const char *(*get_last_error)(ArrowArrayStream *);
  void (*release)(ArrowArrayStream *);
  void *private_data;
};

// A schema or an array that is ours to release.
template <class Struct>
struct Owned : Struct {
  Owned() : Struct{} {}
  Owned(const Owned &) = delete;
  Owned &operator=(const Owned &) = delete;
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

// Sets the layout, width and meaning of a format. False, with TypeError set, if its values are not
// keys. Beyond Arrow's formats, a time may be in NumPy's units below nanoseconds, and a time of day
// may have a zone.
bool DescribeFormat(std::string_view format, Array &array);

// Where an array's values lie; a struct's fields are its columns. False with an exception set.
bool DescribeArrow(const ArrowSchema &schema, const ArrowArray &array, Table &table);

// Both are false with an exception set. At the end of the stream, `array.release` stays null.
bool ReadSchema(ArrowArrayStream &stream, ArrowSchema &schema);
bool ReadChunk(ArrowArrayStream &stream, ArrowArray &array);

}  // namespace bloomkit::python
