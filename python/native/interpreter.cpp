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
    case kBadDictionaryIndex:
      return {PyExc_ValueError, "an index of the Arrow array is outside its dictionary"};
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

bool ImportSupport() {
  const Ref module(PyImport_ImportModule("bloomkit._support"));
  const auto get = [&](const char *name, PyObject *&into) {
    into = PyObject_GetAttrString(module.get(), name);
    return into != nullptr;
  };
  return module && get("BloomError", support.error) &&
         get("OverfullWarning", support.overfull_warning) &&
         get("convert_key", support.convert_key) && get("pause", support.pause);
}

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
  const auto [type, message] = ExceptionFor(status);
  return path == nullptr ? PyErr_Format(type, "%s", message)
                         : PyErr_Format(type, "%S: %s", path, message);
}

bool Report(BloomStatus status) {
  if (status == BLOOM_OVERFULL) {
    return PyErr_WarnEx(support.overfull_warning, BloomStatusMessage(status), 1) == 0;
  }
  if (Failed(status)) Raise(status);
  return !Failed(status);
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
