#include "interpreter.h"

#include <tuple>

namespace bloomkit::python {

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
  PyObject *type = status == BLOOM_OUT_OF_RANGE ? PyExc_IndexError : support.error;
  const char *message = BloomStatusMessage(status);
  if (status == kRefused) std::tie(type, message) = refusal;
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
