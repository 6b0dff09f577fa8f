#include "arrow.h"

#include <cstring>
#include <string_view>

namespace bloomkit::python {
namespace {

// The specification fixes these three layouts, and has each consumer declare them for itself.
struct ArrowSchema {
  static constexpr char kCapsule[] = "arrow_schema";
  const char *format, *name, *metadata;
  int64_t flags, n_children;
  ArrowSchema **children, *dictionary;
  void (*release)(ArrowSchema *);
  void *private_data;
};

struct ArrowArray {
  static constexpr char kCapsule[] = "arrow_array";
  int64_t length, null_count, offset, n_buffers, n_children;
  const void **buffers;
  ArrowArray **children, *dictionary;
  void (*release)(ArrowArray *);
  void *private_data;
};

struct ArrowArrayStream {
  static constexpr char kCapsule[] = "arrow_array_stream";
  int (*get_schema)(ArrowArrayStream *, ArrowSchema *);
  int (*get_next)(ArrowArrayStream *, ArrowArray *);
  const char *(*get_last_error)(ArrowArrayStream *);
  void (*release)(ArrowArrayStream *);
  void *private_data;
};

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

// Sets the layout, width and meaning of a format. Beyond Arrow's formats, a time may be in NumPy's
// units below nanoseconds, and a time of day may have a zone.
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
  // A column with no values often has a guessed type, and may have no buffers.
  if (size == 0 || source.null_count == source.length || std::strcmp(schema.format, "n") == 0) {
    return true;
  }
  if (!DescribeFormat(schema.format, array)) return false;
  // Most extension types store something other than their value, such as the address of an object.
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

// A struct's fields are the table's columns.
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

bool DescribeBuffer(PyObject *view, const char *format, Table &table) {
  Buffer &buffer = table.buffer;
  if (format == nullptr || !buffer.Open(view, PyBUF_RECORDS_RO) || !table.MakeColumns(1) ||
      !DescribeFormat(format, table.columns[0].values))
    return false;
  Array &values = table.columns[0].values;
  if (values.layout == Array::kBits) values.layout = Array::kUnsigned;  // here a bool is a byte
  if (values.layout != Array::kFixed) values.width = static_cast<size_t>(buffer.itemsize);
  values.size = table.rows.size = static_cast<size_t>(buffer.shape[0]);
  values.stride = buffer.strides[0];
  values.items = static_cast<const uint8_t *>(buffer.buf);
  return true;
}

// Null with an exception set.
template <class Struct>
Struct *Unwrap(PyObject *capsule) {
  auto *const inside = static_cast<Struct *>(PyCapsule_GetPointer(capsule, Struct::kCapsule));
  if (inside == nullptr || inside->release != nullptr) return inside;
  PyErr_SetString(PyExc_ValueError, "the Arrow array or stream has been used already");
  return nullptr;
}

template <class Struct>
void Free(PyObject *capsule) {
  const std::unique_ptr<Struct> inside(
      static_cast<Struct *>(PyCapsule_GetPointer(capsule, Struct::kCapsule)));
  inside->release(inside.get());
}

template <class Struct, auto kRead>
PyObject *ReadStream(PyObject *capsule) {
  auto *const stream = Unwrap<ArrowArrayStream>(capsule);
  std::unique_ptr<Struct> output = Allocate<Struct>();
  if (stream == nullptr || !output) return nullptr;
  // The producer may run a query whose threads need the GIL.
  if (const int error = WithoutGil([&] { return (stream->*kRead)(stream, output.get()); })) {
    const char *const reason = stream->get_last_error(stream);
    return PyErr_Format(PyExc_OSError, "the Arrow stream failed: %s",
                        reason == nullptr ? std::strerror(error) : reason);
  }
  if (output->release == nullptr) return Py_NewRef(Py_None);
  return PyCapsule_New(output.release(), Struct::kCapsule, Free<Struct>);
}

}  // namespace

bool DescribeChunk(PyObject *chunk, Table &table) {
  PyObject *first = nullptr;
  PyObject *second = nullptr;
  if (PyArg_ParseTuple(chunk, "OO", &first, &second) == 0) return false;
  if (PyMemoryView_Check(first)) return DescribeBuffer(first, PyUnicode_AsUTF8(second), table);
  const auto *const schema = Unwrap<ArrowSchema>(first);
  const auto *const array = schema == nullptr ? nullptr : Unwrap<ArrowArray>(second);
  return array != nullptr && DescribeArrow(*schema, *array, table);
}

PyObject *ReadSchema(PyObject * /*module*/, PyObject *stream) {
  return ReadStream<ArrowSchema, &ArrowArrayStream::get_schema>(stream);
}

PyObject *ReadArray(PyObject * /*module*/, PyObject *stream) {
  return ReadStream<ArrowArray, &ArrowArrayStream::get_next>(stream);
}

}  // namespace bloomkit::python
