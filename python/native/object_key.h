// From one Python object to the key that C takes.
#pragma once

#include "key.h"

namespace bloomkit::python {

// An int from -2^63 to 2^64 - 1. False, with no exception, for any other.
inline bool ReadInteger(PyObject *integer, Key &key) {
  uint64_t &value = key.integer;
#if PY_VERSION_HEX < 0x030C0000 && PYLONG_BITS_IN_DIGIT == 30
  // These versions' layout of 30-bit digits is final. Reading it in place of a call makes
  // update() 1.3 to 4 times as fast.
  const digit *const digits = reinterpret_cast<PyLongObject *>(integer)->ob_digit;
  const auto count = static_cast<size_t>(std::abs(Py_SIZE(integer)));
  const bool negative = key.is_negative = Py_SIZE(integer) < 0;
  uint64_t magnitude = count > 0 ? digits[0] : 0;
  if (count > 1) magnitude |= uint64_t{digits[1]} << 30;
  if (count > 2) {
    magnitude |= uint64_t{digits[2]} << 60;
    const uint64_t largest = negative ? uint64_t{1} << 63 : UINT64_MAX;
    if (count > 3 || digits[2] >> 4 != 0 || magnitude > largest) return false;
  }
  const uint64_t sign = negative ? UINT64_MAX : 0;  // without a branch, as signs may be random
  value = (magnitude ^ sign) - sign;
  return true;
#else
  int overflow = 0;
  value = static_cast<uint64_t>(PyLong_AsLongLongAndOverflow(integer, &overflow));
  key.is_negative = overflow == 0 && static_cast<int64_t>(value) < 0;
  if (overflow <= 0) return overflow == 0;
  // The first of these is several times faster.
  value = sizeof(size_t) == 8 ? PyLong_AsSize_t(integer) : PyLong_AsUnsignedLongLong(integer);
  if (value != UINT64_MAX || PyErr_Occurred() == nullptr) return true;
  PyErr_Clear();
  return false;
#endif
}

struct ObjectKey : Key {
  // False with an exception set. `bytes` lasts as long as the object, the room and `owner` do.
  bool Read(PyObject *object, char *room) { return ReadUsual(object) || ReadAny(object, room); }

  // Most ints, ASCII strings and bytes. It runs no Python code, and never raises.
  bool ReadUsual(PyObject *object) {
    if (PyLong_CheckExact(object)) {
      kind = kInteger;
      return ReadInteger(object, *this);
    }
    if (PyUnicode_CheckExact(object) && PyUnicode_IS_COMPACT_ASCII(object)) {
      kind = kText;
      bytes = {PyUnicode_DATA(object), static_cast<size_t>(PyUnicode_GET_LENGTH(object))};
      return true;
    }
    if (!PyBytes_Check(object)) return false;
    kind = kBytes;
    bytes = {PyBytes_AS_STRING(object), static_cast<size_t>(PyBytes_GET_SIZE(object))};
    return true;
  }

  bool ReadAny(PyObject *object, char *room);
  bool ReadOneValue(PyObject *object, char *room);  // refuses a tuple

  Ref owner;

 private:
  bool ReadBuiltIn(PyObject *object, char *room);
  bool ReadFields(PyObject *tuple);
};

// False with an exception set. Call it before any key is read.
bool ImportDateTime();

// A Python object that gives this key when it is read.
PyObject *ToPython(const Key &key);

// An immutable object with the same key, so that later changes to `object` do not matter.
PyObject *Immutable(PyObject *module, PyObject *object);

// The bytes of a value as a field of a compound key, or None for a null.
PyObject *AsField(PyObject *module, PyObject *object);

}  // namespace bloomkit::python
