#include "object_key.h"

#include <datetime.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <string_view>

namespace bloomkit::python {
namespace {

// The commonest times in lists. Python code would convert them forty times more slowly.
bool IsUsualTime(PyObject *object) {
  if (!PyDateTime_CheckExact(object)) return PyDate_CheckExact(object);
  PyObject *const zone = PyDateTime_DATE_GET_TZINFO(object);
  return zone == Py_None || zone == PyDateTime_TimeZone_UTC;
}

Key UsualTimeKey(PyObject *object, char *room) {
  using namespace std::chrono;
  const sys_days date =
      year(PyDateTime_GET_YEAR(object)) / PyDateTime_GET_MONTH(object) / PyDateTime_GET_DAY(object);
  if (PyDate_CheckExact(object)) {
    return TimeKey(date.time_since_epoch().count(), {.digits = TimeType::kDays}, room);
  }
  const microseconds moment = date.time_since_epoch() + hours(PyDateTime_DATE_GET_HOUR(object)) +
                              minutes(PyDateTime_DATE_GET_MINUTE(object)) +
                              seconds(PyDateTime_DATE_GET_SECOND(object)) +
                              microseconds(PyDateTime_DATE_GET_MICROSECOND(object));
  const bool has_zone = PyDateTime_DATE_GET_TZINFO(object) != Py_None;
  return TimeKey(moment.count(), {true, true, has_zone, 6}, room);
}

bool IsBuiltIn(PyObject *object) {
  return PyLong_Check(object) || PyUnicode_Check(object) || PyBytes_Check(object) ||
         object == Py_None || PyFloat_Check(object) || IsUsualTime(object);
}

bool IsMade(PyObject *object) {
  return reinterpret_cast<PyObject *>(Py_TYPE(object)) == support.made;
}

// A built-in or a tuple that stands for the object, or null with an exception set.
PyObject *Convert(PyObject *object) {
  Ref held(Py_NewRef(object));  // Python code may remove the object from its list
  if (IsBuiltIn(object) || PyTuple_Check(object)) return held.release();
  // NumPy's integers are too common to leave to Python code. NumPy 1 would take its bool for one.
  if (PyIndex_Check(object) != 0 &&
      !std::string_view(Py_TYPE(object)->tp_name).starts_with("numpy.bool")) {
    PyObject *const integer = PyNumber_Index(object);
    if (integer != nullptr || PyErr_ExceptionMatches(PyExc_TypeError) == 0) return integer;
    PyErr_Clear();
  }
  return PyObject_CallOneArg(support.convert_key, object);
}

}  // namespace

bool ImportDateTime() { return (PyDateTime_IMPORT) != nullptr; }

bool ObjectKey::ReadAny(PyObject *object, char *room) {
  const Ref converted(Convert(object));
  if (!converted) return false;
  object = converted.get();
  const Py_ssize_t fields = PyTuple_Check(object) && !IsMade(object) ? PyTuple_GET_SIZE(object) : 0;
  if (fields > 1) return ReadFields(object);
  return ReadOneValue(fields == 1 ? PyTuple_GET_ITEM(object, 0) : object, room);
}

bool ObjectKey::ReadOneValue(PyObject *object, char *room) {
  owner.reset(object = Convert(object));
  if (!owner) return false;
  if (!PyTuple_Check(object)) return ReadBuiltIn(object, room);
  if (!IsMade(object)) {
    PyErr_SetString(PyExc_TypeError, "a compound key is a tuple of values: not empty, or nested");
    return false;
  }
  const bool is_read = ReadBuiltIn(PyTuple_GET_ITEM(object, 0), room);
  is_made = true;
  return is_read;
}

bool ObjectKey::ReadBuiltIn(PyObject *object, char *room) {
  Key &key = *this;
  key = PyBool_Check(object) ? BooleanKey(object == Py_True) : Key{};
  if (object == Py_None || PyBool_Check(object)) return true;
  if (PyFloat_Check(object)) return Report(FloatKey(PyFloat_AS_DOUBLE(object), room, key));
  if (PyBytes_Check(object)) return ReadUsual(object);
  if (IsUsualTime(object)) {
    key = UsualTimeKey(object, room);
    return true;
  }
  kind = kText;
  if (PyLong_Check(object)) {
    kind = ReadInteger(object, key) ? kInteger : kHugeInteger;
    if (kind == kInteger) return true;
    owner.reset(object = PyNumber_ToBase(object, 10));
    if (!owner) return false;
  }
  Py_ssize_t size = 0;
  bytes.data = PyUnicode_AsUTF8AndSize(object, &size);
  bytes.size = static_cast<size_t>(size);
  return bytes.data != nullptr;
}

bool ObjectKey::ReadFields(PyObject *tuple) {
  struct Field {
    ObjectKey key;
    std::array<char, kLongestText> room;
  };
  const auto count = static_cast<size_t>(PyTuple_GET_SIZE(tuple));
  const std::unique_ptr<Field[]> fields = AllocateArray<Field>(count);
  const std::unique_ptr<BloomSlice[]> texts = AllocateArray<BloomSlice>(count);
  if (!fields || !texts) return Report(BLOOM_NO_MEMORY);
  bool is_all_null = true;
  for (size_t i = 0; i < count; ++i) {
    auto &[key, room] = fields[i];
    PyObject *const item = PySequence_Fast_ITEMS(tuple)[i];
    if (!key.ReadUsual(item) && !key.ReadOneValue(item, room.data())) return false;
    is_all_null = is_all_null && key.kind == kNull;
    texts[i] = key.ToText(room.data());
  }
  kind = kNull;
  if (is_all_null) return true;

  size_t size = 0;
  BloomJoinFields(texts.get(), count, nullptr, 0, &size);
  owner.reset(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
  if (!owner) return false;
  char *const joined = PyBytes_AS_STRING(owner.get());
  kind = kBytes;
  is_made = true;
  bytes = {joined, size};
  return Report(BloomJoinFields(texts.get(), count, joined, size, &size));
}

PyObject *ToPython(const Key &key) {
  const auto *const data = static_cast<const char *>(key.bytes.data);
  const auto size = static_cast<Py_ssize_t>(key.bytes.size);
  Ref object;
  switch (key.kind) {
    case Key::kNull: return Py_NewRef(Py_None);
    case Key::kInteger:
      object.reset(key.is_negative ? PyLong_FromLongLong(static_cast<int64_t>(key.integer))
                                   : ToPython(key.integer));
      break;
    case Key::kBytes: object.reset(PyBytes_FromStringAndSize(data, size)); break;
    case Key::kText: object.reset(PyUnicode_FromStringAndSize(data, size)); break;
    case Key::kHugeInteger:
      object.reset(
          PyObject_CallFunction(reinterpret_cast<PyObject *>(&PyLong_Type), "s#", data, size));
  }
  if (!object || !key.is_made) return object.release();
  return PyObject_CallFunction(support.made, "((O))", object.get());
}

PyObject *AsField(PyObject * /*module*/, PyObject *object) {
  ObjectKey key;
  std::array<char, kLongestText> room;
  if (PyErr_CheckSignals() != 0 || !key.ReadOneValue(object, room.data())) return nullptr;
  if (key.kind == Key::kNull) return Py_NewRef(Py_None);
  return ToPython(Key{.kind = Key::kBytes, .bytes = key.ToText(room.data())});
}

PyObject *Immutable(PyObject * /*module*/, PyObject *object) {
  if (PyErr_CheckSignals() != 0) return nullptr;  // list() and map() never look for Ctrl-C
  // Keeping a tuple of built-ins, in place of joining it here, doubles the speed.
  PyObject **const items = PyTuple_CheckExact(object) ? PySequence_Fast_ITEMS(object) : &object;
  const Py_ssize_t count = PyTuple_CheckExact(object) ? PyTuple_GET_SIZE(object) : 1;
  if (std::all_of(items, items + count, IsBuiltIn)) return Py_NewRef(object);
  ObjectKey key;
  std::array<char, kLongestText> room;
  return key.ReadAny(object, room.data()) ? ToPython(key) : nullptr;
}

}  // namespace bloomkit::python
