// Turns the C API's functions into methods. An Object is a PyObject with:
//   type       its Python type
//   handle     the C API's
//   reading    how it reads keys
//   Changed()  updates `reading` after the handle has changed
//   Destroy()  destroys the handle
#pragma once

#include <span>
#include <tuple>
#include <type_traits>

#include "turn.h"

namespace bloomkit::python {

template <class Object>
Object &As(PyObject *self) {
  return *reinterpret_cast<Object *>(self);
}

// False with TypeError set.
template <class Object>
bool IsA(PyObject *object) {
  if (PyObject_TypeCheck(object, Object::type) != 0) return true;
  PyErr_Format(PyExc_TypeError, "expected %s, not %s", Object::kNoun, Py_TYPE(object)->tp_name);
  return false;
}

// ---- From a method's argument to a C function's. Read() is false with an exception set. ----

template <class Object, class Number>
struct Parameter {
  bool Read(PyObject *object) { return FromPython(object, value); }
  Number get() { return value; }
  Number value{};
};

// A number that comes back, through the last parameter.
template <class Object, class Number>
struct Parameter<Object, Number *> {
  Number *get() { return &output; }
  Number output{};
};

// A second filter or bitmap, which is only read.
template <class Object, class Handle>
struct Parameter<Object, const Handle *> {
  bool Read(PyObject *object) {
    if (!IsA<Object>(object)) return false;
    handle = &As<Object>(object).handle;
    return true;
  }
  const Handle *get() { return handle; }
  const Handle *handle = nullptr;
};

// A path or a label.
template <class Object>
struct Parameter<Object, const char *> {
  bool Read(PyObject *object) {
    PyObject *bytes = nullptr;
    if (PyUnicode_FSConverter(object, &bytes) != 0) encoded.reset(bytes);
    return encoded != nullptr;
  }
  const char *get() { return PyBytes_AS_STRING(encoded.get()); }
  Ref encoded;
};

// Bytes to read, or an array to fill.
template <class Object, class Item>
struct Parameter<Object, std::span<Item>> {
  bool Read(PyObject *object) {
    return buffer.Open(object, std::is_const_v<Item> ? PyBUF_SIMPLE : PyBUF_WRITABLE);
  }
  std::span<Item> get() { return {static_cast<Item *>(buffer.buf), buffer.size() / sizeof(Item)}; }
  Buffer buffer;
};
using Bytes = std::span<const uint8_t>;

// From (verify, threads).
template <class Object>
struct Parameter<Object, const BloomOpenOptions *> {
  bool Read(PyObject *tuple) {
    int verify = 1;
    if (PyArg_ParseTuple(tuple, "pI", &verify, &options.threads) == 0) return false;
    options.struct_size = sizeof options;
    options.flags = verify == 0 ? BLOOM_FLAG_SKIP_CHECKSUM : 0;
    return true;
  }
  const BloomOpenOptions *get() { return &options; }
  BloomOpenOptions options{};
};

template <class T>
concept Output = requires(T parameter) {
  parameter.output;
};

template <class... Parameters>
bool ReadArguments(PyObject *arguments, Py_ssize_t inputs, Parameters &...parameters) {
  if (PyTuple_GET_SIZE(arguments) != inputs) {
    PyErr_Format(PyExc_TypeError, "expected %zd arguments", inputs);
    return false;
  }
  PyObject **next = PySequence_Fast_ITEMS(arguments);
  [[maybe_unused]] const auto read = [&]<class Each>(Each &each) {
    if constexpr (!Output<Each>) return each.Read(*next++);
    return true;
  };
  return (read(parameters) && ...);
}

// ---- Methods ----

enum class Call {
  kQuick,  // keeps the GIL
  kLong,   // releases it
  kMakes,  // likewise, and makes a handle, which replaces the object's own
};

// Calls a C function as a method; one with a const handle only reads. The method returns the
// function's result if that is not a status, or else its output parameter if it has one. Otherwise
// it returns `self` for kMakes, and for the rest whether the filter is overfull.
template <class Object, Call kCall, class Result, class Handle, class... Types>
PyObject *Forward(Result (*function)(Handle *, Types...), PyObject *self, PyObject *arguments) {
  constexpr bool kHasOutput = (Output<Parameter<Object, Types>> || ...);
  constexpr bool kHasPath = (std::is_same_v<Types, const char *> || ...);
  constexpr Py_ssize_t kInputs = sizeof...(Types) - (kHasOutput ? 1 : 0);
  constexpr Access kAccess = std::is_const_v<Handle> ? Access::kRead : Access::kWrite;
  std::tuple<Parameter<Object, Types>...> parameters;
  const auto read = [&](auto &...each) { return ReadArguments(arguments, kInputs, each...); };
  if (!std::apply(read, parameters)) return nullptr;

  Object &object = As<Object>(self);
  decltype(object.handle) made{};
  Handle *const handle = kCall == Call::kMakes ? &made : &object.handle;
  const auto call = [&] {
    return std::apply([&](auto &...each) { return function(handle, each.get()...); }, parameters);
  };
  const Turn turn(self, kAccess, arguments);
  if (!turn) return nullptr;
  // A path may name a pipe and block, which work given to Compute must not do.
  const Result result = kCall == Call::kQuick ? call()
                        : kHasPath            ? WithoutGil(call)
                                              : turn.Compute(call);
  if constexpr (!std::is_same_v<Result, BloomStatus>) {
    return ToPython(result);
  } else {
    if (Failed(result)) return Raise(result, kHasPath ? PyTuple_GET_ITEM(arguments, 0) : nullptr);
    if (kCall == Call::kMakes) {
      object.Destroy();
      object.handle = made;
    }
    if (kAccess == Access::kWrite) object.Changed();
    if constexpr (kHasOutput) return ToPython(std::get<kInputs>(parameters).output);
    return kCall == Call::kMakes ? Py_NewRef(self) : ToPython(result == BLOOM_OVERFULL);
  }
}

template <class Object, auto kFunction, Call kCall = Call::kLong>
constexpr PyMethodDef Forwarded(const char *name) {
  const auto method = [](PyObject *self, PyObject *arguments) {
    return Forward<Object, kCall>(kFunction, self, arguments);
  };
  return {name, method, METH_VARARGS, nullptr};
}

template <class Handle, auto kLoadBuffer>
BloomStatus LoadBytes(Handle *made, Bytes bytes) {
  return kLoadBuffer(made, bytes.data(), bytes.size(), nullptr);
}

template <class Handle, auto kSave>
BloomStatus Save(const Handle *handle, const char *path) {
  const BloomStatus status = kSave(handle, path);
  if (status != BLOOM_UNSUPPORTED) return status;
  return Refuse(support.error, "saving onto a live file would cut off the processes that share it");
}

template <class Object, auto kSize, auto kWrite>
PyObject *ToBytes(PyObject *self, PyObject * /*no_arguments*/) {
  const Turn turn(self, Access::kRead);
  if (!turn) return nullptr;
  const auto *const handle = &As<Object>(self).handle;
  const auto size = static_cast<size_t>(turn.Compute([&] { return kSize(handle); }));
  Ref bytes(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
  if (!bytes) return nullptr;
  char *const start = PyBytes_AS_STRING(bytes.get());
  const BloomStatus status = turn.Compute([&] { return kWrite(handle, start, size); });
  return Failed(status) ? Raise(status) : bytes.release();
}

template <class Object>
void Deallocate(PyObject *self) {
  PyTypeObject *const type = Py_TYPE(self);
  As<Object>(self).Destroy();
  type->tp_free(self);
  Py_DECREF(type);
}

// Makes the type, and adds it to the module. The package's classes derive from it. A new object is
// all zeros, so its handle is empty.
template <class Object>
bool AddType(PyObject *module, const char *name, PyMethodDef *methods, objobjproc contains) {
  PyType_Slot slots[] = {{Py_tp_new, reinterpret_cast<void *>(PyType_GenericNew)},
                         {Py_tp_dealloc, reinterpret_cast<void *>(Deallocate<Object>)},
                         {Py_sq_contains, reinterpret_cast<void *>(contains)},
                         {Py_tp_methods, methods},
                         {}};
  PyType_Spec spec{name, sizeof(Object), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  Object::type = reinterpret_cast<PyTypeObject *>(PyType_FromSpec(&spec));
  return Object::type != nullptr && PyModule_AddType(module, Object::type) == 0;
}

}  // namespace bloomkit::python
