#include "arrow.h"

#include <charconv>
#include <cstring>

namespace bloomkit::python {
namespace {

struct Format {
  std::string_view name;
  Array type;
};

constexpr Format kFormats[] = {
    {"c", {Array::kSigned, 1}},
    {"C", {Array::kUnsigned, 1}},
    {"s", {Array::kSigned, 2}},
    {"S", {Array::kUnsigned, 2}},
    {"i", {Array::kSigned, 4}},
    {"I", {Array::kUnsigned, 4}},
    {"l", {Array::kSigned, 8}},
    {"L", {Array::kUnsigned, 8}},
    {"z", {Array::kOffsets32, 4}},
    {"Z", {Array::kOffsets64, 8}},
    {"vz", {Array::kViews, 16}},
    {"u", {Array::kOffsets32, 4, Array::kText}},
    {"U", {Array::kOffsets64, 8, Array::kText}},
    {"vu", {Array::kViews, 16, Array::kText}},
    {"b", {Array::kBits, 0, Array::kBoolean}},
    {"f", {Array::kUnsigned, 4, Array::kFloat, 0, true}},
    {"g", {Array::kUnsigned, 8, Array::kFloat, 0, true}},
};

bool RefuseType(const char *what) {
  PyErr_Format(PyExc_TypeError, "%s cannot be keys: cast them first", what);
  return false;
}

// The number after the next ':' or ',', which it takes from `format`.
int TakeNumber(std::string_view &format, int otherwise) {
  const size_t mark = format.find_first_of(":,");
  if (mark == std::string_view::npos) return otherwise;
  format.remove_prefix(mark + 1);
  std::from_chars(format.data(), format.data() + format.size(), otherwise);
  return otherwise;
}

// "d:PRECISION,SCALE", and perhaps ",BITS".
bool DescribeDecimal(std::string_view format, Array &array) {
  const int precision = TakeNumber(format, 0);
  const int scale = TakeNumber(format, 0);
  const int bits = TakeNumber(format, 128);
  array = {Array::kFixed, static_cast<size_t>(bits / 8), Array::kDecimal, scale};
  array.may_fail = precision - int64_t{scale} > 18;  // a whole number may pass 64 bits
  return (scale >= -kMostZerosAfterADecimal && bits >= 32 && bits <= 256) ||
         RefuseType("decimals of this size");
}

// 't', then 'd' for a date, 't' for a time of day or 's' for a timestamp, a unit, and any ":ZONE".
bool DescribeTime(std::string_view format, Array &array) {
  const char kind = format[1];
  const char unit = format[2];
  if (kind != 'd' && kind != 't' && kind != 's') return RefuseType("durations and intervals");
  const int digits =
      unit == 'D' ? TimeType::kDays : 3 * static_cast<int>(std::string_view("smunpfa").find(unit));
  const bool is_narrow = unit == 'D' || (kind == 't' && digits <= 3);
  array = {Array::kSigned, is_narrow ? 4U : 8U, Array::kTime};
  array.time = {kind != 't', kind != 'd', format.size() > 4, digits};
  return true;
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

// Checks that the array has `size` rows from `first`, and the parts that its schema promises.
bool CheckShape(const ArrowSchema &schema, const ArrowArray &array, int64_t first, int64_t size) {
  const bool is_sound = size >= 0 && array.offset >= 0 && size <= array.length &&
                        first <= array.length - size && array.n_children == schema.n_children &&
                        (array.dictionary == nullptr) == (schema.dictionary == nullptr);
  return is_sound || Report(RefuseMalformed());
}

// Says which of the rows from `first` on are null.
bool DescribeNulls(const ArrowArray &source, int64_t first, int64_t buffers_needed, Array &array) {
  if (source.n_buffers < buffers_needed) return Report(RefuseMalformed());
  array.first_bit = static_cast<size_t>(source.offset + first);
  if (source.null_count != 0) array.validity = static_cast<const uint8_t *>(source.buffers[0]);
  return true;
}

bool DescribeArray(const ArrowSchema &schema, const ArrowArray &source, int64_t first, int64_t size,
                   Array &array) {
  if (!CheckShape(schema, source, first, size)) return false;
  array.size = static_cast<size_t>(size);
  // Such a column's type is often a guess, and its buffers may be missing.
  if (size == 0 || source.null_count == source.length || std::strcmp(schema.format, "n") == 0) {
    return true;
  }
  if (!DescribeFormat(schema.format, array)) return false;
  // What most extension types store is not their value: a period is a count, an object an address.
  const std::string_view extension = ExtensionName(schema.metadata);
  if (extension == "arrow.uuid" && array.layout == Array::kFixed && array.width == 16) {
    array.meaning = Array::kUuid;
  } else if (!extension.empty() && extension != "arrow.json") {
    return RefuseType("values of an extension type");
  }
  if (!DescribeNulls(source, first, array.layout < Array::kOffsets32 ? 2 : 3, array)) return false;
  array.size = static_cast<size_t>(size);
  array.stride = static_cast<ptrdiff_t>(array.width);
  array.items = static_cast<const uint8_t *>(source.buffers[1]) + array.first_bit * array.width;
  array.heaps = {source.buffers + 2, source.buffers + source.n_buffers};
  return true;
}

bool DescribeColumn(const ArrowSchema &schema, const ArrowArray &array, int64_t first, int64_t size,
                    Column &column) {
  if (schema.dictionary == nullptr) return DescribeArray(schema, array, first, size, column.values);
  if (schema.dictionary->dictionary != nullptr) return RefuseType("a dictionary's dictionaries");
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

bool DescribeFormat(std::string_view format, Array &array) {
  for (const auto &[name, type] : kFormats) {
    if (name != format) continue;
    array = type;
    return true;
  }
  if (format.starts_with("w:")) {
    array = {Array::kFixed, static_cast<size_t>(TakeNumber(format, 0))};
    return true;
  }
  if (format.starts_with("d:")) return DescribeDecimal(format, array);
  if (format.starts_with('t') && format.size() >= 3) return DescribeTime(format, array);
  if (format.starts_with('+')) return RefuseType("nested or run-end encoded values");
  return RefuseType(format == "e" ? "16-bit floats" : "values of this type");
}

bool DescribeArrow(const ArrowSchema &schema, const ArrowArray &array, Table &table) {
  table.rows.size = static_cast<size_t>(array.length);
  if (std::strcmp(schema.format, "+s") != 0) {
    return table.MakeColumns(1) && DescribeColumn(schema, array, 0, array.length, table.columns[0]);
  }
  if (!ExtensionName(schema.metadata).empty()) return RefuseType("values of an extension type");
  if (!table.MakeColumns(static_cast<size_t>(schema.n_children)) ||
      !CheckShape(schema, array, 0, array.length) || !DescribeNulls(array, 0, 1, table.rows)) {
    return false;
  }
  for (size_t i = 0; i < table.width; ++i) {
    if (!DescribeColumn(*schema.children[i], *array.children[i], array.offset, array.length,
                        table.columns[i])) {
      return false;
    }
  }
  return true;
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
