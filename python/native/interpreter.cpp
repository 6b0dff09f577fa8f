#include "interpreter.h"

namespace bloomkit::python {
namespace {

struct Exception {
  PyObject *type;
  const char *message;
};

Exception ExceptionFor(BloomStatus status) {
  switch (status) {
    case kIntegersOnly: return {PyExc_TypeError, "a bitmap holds integers only"};
    case kNullRefused: return {PyExc_TypeError, "a null cannot be used here"};
    case kIntegerIntoParquet:
      return {PyExc_TypeError,
              "Parquet stores an integer in 4 or 8 bytes, depending on its column: insert those "
              "bytes, as in array.astype('<i4').view('V4')"};
    case kValueIntoParquet:
      return {PyExc_TypeError,
              "how Parquet stores this value depends on its column: pass its plain encoding, or "
              "use bloomkit.parquet.row_groups"};
    case kValueNotParsed:
      return {
          PyExc_TypeError,
          "a bitmap, or a filter of hex, u64 or ipv4 keys, takes no fractions, times, booleans, "
          "UUIDs or compound keys"};
    case kIntegerTooLarge:
      return {PyExc_OverflowError,
              "an integer key must be from -2**63 to 2**64 - 1, unless key_type is 'text'"};
    case kFloatTooLarge:
      return {PyExc_ValueError,
              "a float from 2**53 up, or a float32 from 2**24 up, may have lost digits: pass "
              "integers; in pandas, those with gaps need the dtype 'Int64'"};
    case kAmbiguousFloat:
      return {PyExc_ValueError,
              "a float32 such as 0.1 widens to another number, 0.10000000149011612: cast it to "
              "float64 for that key, or through text for the one that it prints as"};
    case kMalformedArrow:
      return {PyExc_ValueError,
              "the Arrow array is malformed: it refers past the end of a field, a dictionary or a "
              "buffer; for a slice of a Polars struct, pass series.struct.unnest()"};
    case kOnlyOneTyped:
      return {support.error,
              "the two filters need the same options, but only one has a key_type: build the other "
              "with it too; or, if the other holds only str and bytes, set its label to "
              "'keys=text', or if only integers, to 'keys=u64' or 'keys=ipv4'"};
    case kRanksOfShared:
      return {support.error,
              "other processes may change a shared bitmap: ask rank and select of its copy()"};
    case kRankPastTheLast: return {PyExc_IndexError, "the bitmap holds no value of that rank"};
    case kSaveOntoLiveFile:
      return {support.error, "saving onto a live file would cut off the processes that share it"};
    case kPastMaxCapacity:
      return {support.error, "a value is max_capacity or more: pass a larger one, up to 2**40"};
    case BLOOM_OUT_OF_RANGE: return {PyExc_IndexError, BloomStatusMessage(status)};
    default: return {support.error, BloomStatusMessage(status)};
  }
}

}  // namespace

PyObject *Raise(BloomStatus status, PyObject *path) {
  if (status == kRaised) return nullptr;
#ifndef _WIN32
  if (status == BLOOM_IO_ERROR) {
    const int reason = errno;
    const Ref name(path == nullptr ? nullptr : PyOS_FSPath(path));
    errno = reason;
    return PyErr_SetFromErrnoWithFilenameObject(PyExc_OSError, name.get());
  }
#endif
  if (status == BLOOM_INVALID_KEY) {
    const auto size = static_cast<Py_ssize_t>(bad_text.size);
    const Ref text(PyUnicode_DecodeUTF8(bad_text.text, size, "replace"));
    return !text ? nullptr
                 : PyErr_Format(PyExc_ValueError, "%R is not a key of type '%s'", text.get(),
                                BloomKeyTypeName(bad_text.key_type));
  }
  const auto [type, message] = ExceptionFor(status);
  return path == nullptr ? PyErr_Format(type, "%s", message)
                         : PyErr_Format(type, "%S: %s", path, message);
}

bool ReportProblem(BloomStatus status) {
  if (Failed(status)) return Raise(status) != nullptr;
  return PyErr_WarnEx(support.overfull_warning, BloomStatusMessage(status), 1) == 0;
}

bool FromPython(PyObject *object, uint64_t &value) {
  const Ref integer(PyNumber_Index(object));
  if (!integer) return false;
  value = PyLong_AsUnsignedLongLong(integer.get());
  return value != UINT64_MAX || PyErr_Occurred() == nullptr;
}

bool FromPython(PyObject *object, double &value) {
  value = PyFloat_AsDouble(object);
  return value != -1 || PyErr_Occurred() == nullptr;
}

}  // namespace bloomkit::python
