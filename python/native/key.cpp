#include "key.h"

namespace bloomkit::python {

PyObject *PlainKey(PyObject *object) {
  if (PyLong_Check(object) || PyUnicode_Check(object) || PyBytes_Check(object) ||
      object == Py_None) {
    return Py_NewRef(object);
  }
  const Ref held(Py_NewRef(object));  // the code below may take it out of its list
  if (PyIndex_Check(object) != 0) {   // such as NumPy's integers, which are too common for Python
    PyObject *const integer = PyNumber_Index(object);
    if (integer != nullptr || PyErr_ExceptionMatches(PyExc_TypeError) == 0) return integer;
    PyErr_Clear();
  }
  return PyObject_CallOneArg(support.convert_key, object);
}

bool ReadInteger(PyObject *integer, uint64_t &value) {
  int overflow = 0;
  value = static_cast<uint64_t>(PyLong_AsLongLongAndOverflow(integer, &overflow));
  if (overflow == 0 || (overflow > 0 && FromPython(integer, value))) return true;
  PyErr_SetString(PyExc_OverflowError,
                  "an integer key must be from -2**63 to 2**64 - 1: give larger ones as bytes");
  return false;
}

bool Key::ReadAny(PyObject *object) {
  converted.reset(PlainKey(object));
  PyObject *const plain = converted.get();
  if (plain == nullptr) return false;
  if (ReadUsual(plain)) return true;
  kind = plain == Py_None ? kNull : PyLong_Check(plain) ? kInteger : kBytes;
  if (kind != kBytes) return kind == kNull || ReadInteger(plain, integer);

  Py_ssize_t size = 0;
  if (PyBytes_Check(plain)) {
    bytes.data = PyBytes_AS_STRING(plain);
    size = PyBytes_GET_SIZE(plain);
  } else {
    bytes.data = PyUnicode_AsUTF8AndSize(plain, &size);
  }
  bytes.size = static_cast<size_t>(size);
  return bytes.data != nullptr;
}

}  // namespace bloomkit::python
