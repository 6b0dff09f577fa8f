#include "key.h"

namespace bloomkit::python {

PyObject *PlainKey(PyObject *object) {
  if (PyLong_Check(object) || PyUnicode_Check(object) || PyBytes_Check(object) ||
      object == Py_None) {
    return Py_NewRef(object);
  }
  const Ref held(Py_NewRef(object));  // the code below may take it out of its list
  if (PyIndex_Check(object) != 0) {  // such as NumPy's integers, too common to leave to Python code
    PyObject *const integer = PyNumber_Index(object);
    if (integer != nullptr || PyErr_ExceptionMatches(PyExc_TypeError) == 0) return integer;
    PyErr_Clear();
  }
  return PyObject_CallOneArg(support.convert_key, object);
}

bool Key::ReadAny(PyObject *object) {
  converted.reset(PlainKey(object));
  PyObject *const plain = converted.get();
  if (plain == nullptr) return false;
  if (ReadUsual(plain)) return true;
  kind = plain == Py_None ? kNull : PyLong_Check(plain) ? kInteger : kBytes;
  if (kind == kNull || (kind == kInteger && ReadInteger(plain, integer))) return true;
  if (kind == kInteger) {
    PyErr_SetString(PyExc_OverflowError,
                    "an integer key must be from -2**63 to 2**64 - 1: give larger ones as bytes");
    return false;
  }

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
