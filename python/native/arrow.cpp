#include "arrow.h"

#include <cstdlib>
#include <cstring>
#include <string_view>

namespace bloomkit::python {
namespace {

struct Format {
  std::string_view name;
  Array::Layout layout;
  size_t width;
};

constexpr Format kFormats[] = {
    {"c", Array::kSigned, 1},    {"C", Array::kUnsigned, 1},  {"s", Array::kSigned, 2},
    {"S", Array::kUnsigned, 2},  {"i", Array::kSigned, 4},    {"I", Array::kUnsigned, 4},
    {"l", Array::kSigned, 8},    {"L", Array::kUnsigned, 8},  {"u", Array::kOffsets32, 4},
    {"z", Array::kOffsets32, 4}, {"U", Array::kOffsets64, 8}, {"Z", Array::kOffsets64, 8},
    {"vu", Array::kViews, 16},   {"vz", Array::kViews, 16},
};

std::optional<Format> FindFormat(std::string_view name) {
  if (name.starts_with("w:"))
    return Format{name, Array::kFixed, std::strtoul(&name[2], nullptr, 10)};
  for (const Format &format : kFormats) {
    if (format.name == name) return format;
  }
  return {};
}

// Metadata is a count, then that many keys and values, each after its length.
std::string_view ExtensionName(const char *metadata) {
  const auto number = [&] {
    uint32_t value = 0;
    std::memcpy(&value, metadata, sizeof value);
    metadata += sizeof value;
    return value;
  };
  const auto text = [&] {
    const size_t size = number();
    metadata += size;
    return std::string_view(metadata - size, size);
  };
  for (uint32_t left = metadata == nullptr ? 0 : number(); left > 0; --left) {
    const std::string_view key = text();
    const std::string_view value = text();
    if (key == "ARROW:extension:name") return value;
  }
  return {};
}

// What most extension types store is not their value: a period is a count, an object an address.
bool StoresItsValue(const ArrowSchema &schema) {
  const std::string_view name = ExtensionName(schema.metadata);
  return name.empty() || name == "arrow.uuid" || name == "arrow.json";
}

const char *Describe(std::string_view format) {
  if (format == "e" || format == "f" || format == "g") return "floats";
  if (format == "b") return "booleans";
  if (format.starts_with("d:")) return "decimals";
  if (format.starts_with('t')) return "dates or times";
  return format.starts_with('+') ? "nested or run-end encoded values" : "another type";
}

bool Refuse(const char *what) {
  PyErr_Format(PyExc_TypeError,
               "keys must be integers, strings or bytes, but this column holds %s: cast it first",
               what);
  return false;
}

// The `size` rows from `first`.
bool DescribeArray(const ArrowSchema &schema, const ArrowArray &source, int64_t first, int64_t size,
                   Array &array) {
  array.size = static_cast<size_t>(size);
  // Such a column's type is often a guess, and its buffers may be missing.
  if (size == 0 || source.null_count == source.length || std::strcmp(schema.format, "n") == 0) {
    return true;
  }
  if (!StoresItsValue(schema)) return Refuse("an extension type");
  const std::optional<Format> format = FindFormat(schema.format);
  if (!format) return Refuse(Describe(schema.format));

  const auto offset = static_cast<size_t>(source.offset + first);
  array.layout = format->layout;
  array.width = format->width;
  array.stride = static_cast<ptrdiff_t>(format->width);
  array.items = static_cast<const uint8_t *>(source.buffers[1]) + offset * format->width;
  array.heaps = source.buffers + 2;
  if (source.null_count != 0) array.validity = static_cast<const uint8_t *>(source.buffers[0]);
  array.first_validity_bit = offset;
  return true;
}

bool DescribeColumn(const ArrowSchema &schema, const ArrowArray &array, int64_t first, int64_t size,
                    Column &column) {
  if (schema.dictionary == nullptr) return DescribeArray(schema, array, first, size, column.values);
  if (schema.dictionary->dictionary != nullptr) return Refuse("a dictionary of dictionaries");
  return DescribeArray(schema, array, first, size, column.indexes.emplace()) &&
         DescribeArray(*schema.dictionary, *array.dictionary, 0, array.dictionary->length,
                       column.values);
}

// Without the GIL, since the producer may run a query whose threads need it.
template <class Output>
bool Read(ArrowArrayStream &stream, int (*read)(ArrowArrayStream *, Output *), Output &output) {
  const int error = WithoutGil([&] { return read(&stream, &output); });
  if (error == 0) return true;
  const char *const reason = stream.get_last_error(&stream);
  PyErr_Format(PyExc_OSError, "the Arrow stream failed: %s",
               reason == nullptr ? std::strerror(error) : reason);
  return false;
}

}  // namespace

bool DescribeArrow(const ArrowSchema &schema, const ArrowArray &array, Column &column) {
  if (std::strcmp(schema.format, "+s") != 0) {
    return DescribeColumn(schema, array, 0, array.length, column);
  }
  const bool has_null_rows = array.null_count != 0 && array.buffers[0] != nullptr;
  if (schema.n_children != 1 || has_null_rows || !StoresItsValue(schema)) {
    PyErr_SetString(PyExc_TypeError, "a batch is one column: pick it from the table or struct");
    return false;
  }
  return DescribeColumn(*schema.children[0], *array.children[0], array.offset, array.length,
                        column);
}

bool ReadSchema(ArrowArrayStream &stream, ArrowSchema &schema) {
  if (stream.release != nullptr) return Read(stream, stream.get_schema, schema);
  PyErr_SetString(PyExc_ValueError, "the Arrow stream has been used already");
  return false;
}

bool ReadChunk(ArrowArrayStream &stream, ArrowArray &array) {
  return Read(stream, stream.get_next, array);
}

}  // namespace bloomkit::python
