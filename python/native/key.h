// From one Python object to the key that C takes.
#pragma once

#include "interpreter.h"

namespace bloomkit::python {

// An int, str, bytes or None that stands for the object, or null with an exception set.
PyObject *PlainKey(PyObject *object);

// An int from -2^63 to 2^64 - 1, modulo 2^64 as in C. Any other raises OverflowError.
bool ReadInteger(PyObject *integer, uint64_t &value);

// The same for the usual ints, several times faster, by reading their 30-bit digits. False, with
// no exception, for those that it leaves to ReadInteger.
inline bool ReadDigits([[maybe_unused]] PyObject *integer, [[maybe_unused]] uint64_t &value) {
#if PYLONG_BITS_IN_DIGIT != 30 || PY_VERSION_HEX >= 0x030F0000  // layouts that we have not seen
  return false;
#else
  const auto *const number = reinterpret_cast<PyLongObject *>(integer);
#if PY_VERSION_HEX >= 0x030C0000
  const digit *const digits = number->long_value.ob_digit;
  const size_t count = number->long_value.lv_tag >> _PyLong_NON_SIZE_BITS;
  const bool negative = (number->long_value.lv_tag & _PyLong_SIGN_MASK) == 2;
#else
  const digit *const digits = number->ob_digit;
  const auto count = static_cast<size_t>(std::abs(Py_SIZE(integer)));
  const bool negative = Py_SIZE(integer) < 0;
#endif
  uint64_t magnitude = count > 0 ? digits[0] : 0;
  if (count > 1) magnitude |= uint64_t{digits[1]} << 30;
  if (count > 2) {
    if (count > 3 || digits[2] >> (negative ? 3 : 4) != 0) return false;
    magnitude |= uint64_t{digits[2]} << 60;
  }
  const uint64_t sign = negative ? UINT64_MAX : 0;  // without a branch, as signs may be random
  value = (magnitude ^ sign) - sign;
  return true;
#endif
}

struct Key {
  enum Kind { kNull, kInteger, kBytes };

  // False with an exception set. `bytes` lasts as long as `converted`, or else as the object.
  bool Read(PyObject *object) { return ReadUsual(object) || ReadAny(object); }

  // Most ints, ASCII strings and bytes. It runs no Python code, and never raises.
  bool ReadUsual(PyObject *object) {
    if (PyLong_CheckExact(object)) {
      kind = kInteger;
      return ReadDigits(object, integer);
    }
    kind = kBytes;
    if (PyUnicode_CheckExact(object) && PyUnicode_IS_COMPACT_ASCII(object)) {
      bytes = {PyUnicode_DATA(object), static_cast<size_t>(PyUnicode_GET_LENGTH(object))};
      return true;
    }
    if (!PyBytes_CheckExact(object)) return false;
    bytes = {PyBytes_AS_STRING(object), static_cast<size_t>(PyBytes_GET_SIZE(object))};
    return true;
  }

  bool ReadAny(PyObject *object);

  Kind kind = kNull;
  uint64_t integer = 0;
  BloomSlice bytes{};
  Ref converted;
};

}  // namespace bloomkit::python
