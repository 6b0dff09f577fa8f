// Methods that filters and bitmaps have in common. An Object is a PyObject with:
//   type         its Python type
//   guard        which every use of the handle goes through
//   handle       for reading
//   Writable()   the handle, for changing
//   Adopt(made)  destroys the handle, and takes another
#pragma once

#include <array>
#include <cstring>
#include <tuple>
#include <type_traits>

#include "guard.h"

namespace bloomkit::python {

template <class Object>
Object &As(PyObject *self) {
  return *reinterpret_cast<Object *>(self);
}

template <class Object>
PyObject *New(PyTypeObject *type, PyObject * /*arguments*/, PyObject * /*keywords*/) {
  PyObject *const self = type->tp_alloc(type, 0);  // zeroed, so the handle is empty
  if (self != nullptr) new (&As<Object>(self).guard) Guard;
  return self;
}

template <class Object>
void Deallocate(PyObject *self) {
  PyTypeObject *const type = Py_TYPE(self);
  Object &object = As<Object>(self);
  if (object.guard.idle()) {  // unless a fork caught another thread in it
    object.Adopt({});
    object.guard.~Guard();
  }
  type->tp_free(self);
  Py_DECREF(type);
}

// Gives the object the handle that `make` builds.
template <class Object, class Make>
PyObject *Construct(PyObject *self, const Make &make, PyObject *path = nullptr,
                    Guard *source = nullptr) {
  Object &object = As<Object>(self);
  const auto replace = [&] {
    decltype(object.handle) made{};
    const BloomStatus status = make(&made);
    if (status == BLOOM_OK) object.Adopt(made);
    return status;
  };
  const BloomStatus status = object.guard.Run(Access::kWrite, Length::kLong, replace, source);
  return Failed(status) ? Raise(status, path) : Py_NewRef(self);
}

class Path {
 public:
  bool Read(PyObject *object) {
    PyObject *encoded = nullptr;
    name_.reset(PyOS_FSPath(object));
    if (!name_ || PyUnicode_FSConverter(name_.get(), &encoded) == 0) return false;
    encoded_.reset(encoded);
    text_ = PyBytes_AS_STRING(encoded);
    return true;
  }
  PyObject *name() const { return name_.get(); }
  const char *c_str() const { return text_; }

 private:
  Ref name_, encoded_;
  const char *text_ = nullptr;
};

// ---- Calls that are passed straight on ----

// A number that is passed in.
template <class Object, class T>
struct Parameter {
  static constexpr bool kIsOutput = false;
  bool Read(PyObject *object, Guard *& /*other*/) { return FromPython(object, value); }
  T get() { return value; }
  T value{};
};

// A number that comes back, through the last parameter.
template <class Object, class T>
struct Parameter<Object, T *> {
  static constexpr bool kIsOutput = true;
  bool Read(PyObject * /*object*/, Guard *& /*other*/) { return true; }
  T *get() { return &value; }
  T value{};
};

// A second filter or bitmap, which is only read.
template <class Object, class Handle>
struct Parameter<Object, const Handle *> {
  static constexpr bool kIsOutput = false;
  bool Read(PyObject *object, Guard *&other) {
    if (PyObject_TypeCheck(object, Object::type) == 0) {
      PyErr_Format(PyExc_TypeError, "expected %s, not %s", Object::kNoun, Py_TYPE(object)->tp_name);
      return false;
    }
    other = &As<Object>(object).guard;
    handle = &As<Object>(object).handle;
    return true;
  }
  const Handle *get() { return handle; }
  const Handle *handle = nullptr;
};

// Returns the function's output if it has one, its value if that is no status, and otherwise
// whether the filter is overfull. A function that takes a const handle only reads.
template <class Object, class Result, class Handle, class... Types>
PyObject *Forward(Result (*function)(Handle *, Types...), Length length, PyObject *self,
                  PyObject *arguments) {
  constexpr bool kHasOutput = (Parameter<Object, Types>::kIsOutput || ...);
  constexpr Py_ssize_t kInputs = sizeof...(Types) - (kHasOutput ? 1 : 0);
  static_assert(kInputs <= 2);
  std::array<PyObject *, 3> inputs{};
  if (PyArg_UnpackTuple(arguments, nullptr, kInputs, kInputs, inputs.data(), &inputs[1]) == 0) {
    return nullptr;
  }
  std::tuple<Parameter<Object, Types>...> parameters;
  Guard *other = nullptr;
  size_t next = 0;
  const auto read = [&](auto &...each) { return (each.Read(inputs[next++], other) && ...); };
  if (!std::apply(read, parameters)) return nullptr;

  Object &object = As<Object>(self);
  constexpr Access kAccess = std::is_const_v<Handle> ? Access::kRead : Access::kWrite;
  constexpr bool kGivesStatus = std::is_same_v<Result, BloomStatus>;
  Result result{};
  const auto call = [&]() -> BloomStatus {
    Handle *const handle = kAccess == Access::kRead ? &object.handle : object.Writable();
    result = std::apply([&](auto &...each) { return function(handle, each.get()...); }, parameters);
    return kGivesStatus ? static_cast<BloomStatus>(result) : BLOOM_OK;
  };
  const BloomStatus status = object.guard.Run(kAccess, length, call, other);
  if (Failed(status)) return Raise(status);
  if constexpr (kHasOutput) {
    return ToPython(std::get<kInputs>(parameters).value);
  } else if constexpr (kGivesStatus) {
    return ToPython(status == BLOOM_OVERFULL);
  } else {
    return ToPython(result);
  }
}

template <class Object, auto kFunction, Length kLength = Length::kLong>
constexpr PyMethodDef Forwarded(const char *name) {
  const auto method = [](PyObject *self, PyObject *arguments) {
    return Forward<Object>(kFunction, kLength, self, arguments);
  };
  return {name, method, METH_VARARGS, nullptr};
}

// ---- Copies, files and bytes ----

template <class Object, auto kCopy>
PyObject *CopyFrom(PyObject *self, PyObject *source) {
  Parameter<Object, const decltype(Object::handle) *> from;
  Guard *guard = nullptr;
  if (!from.Read(source, guard)) return nullptr;
  const auto copy = [&](auto *made) { return kCopy(made, from.get()); };
  return Construct<Object>(self, copy, nullptr, guard);
}

// Takes (path, verify, threads).
template <class Object, auto kOpen>
PyObject *OpenFile(PyObject *self, PyObject *arguments) {
  PyObject *name = nullptr;
  int verify = 1;
  int threads = 0;
  Path path;
  if (PyArg_ParseTuple(arguments, "Op|i", &name, &verify, &threads) == 0 || !path.Read(name)) {
    return nullptr;
  }
  BloomOpenOptions options{};
  options.struct_size = sizeof options;
  options.flags = verify == 0 ? BLOOM_FLAG_SKIP_CHECKSUM : 0;
  options.threads = static_cast<uint32_t>(threads);
  const auto open = [&](auto *made) { return kOpen(made, path.c_str(), &options); };
  return Construct<Object>(self, open, path.name());
}

// kParse takes (handle, bytes, size, extra...).
template <class Object, auto kParse, class... Extra>
PyObject *ParseBytes(PyObject *self, PyObject *source, Extra... extra) {
  Buffer bytes;
  if (!bytes.Open(source, PyBUF_SIMPLE)) return nullptr;
  return Construct<Object>(
      self, [&](auto *made) { return kParse(made, bytes.buf, bytes.size(), extra...); });
}

template <class Object, auto kLoadBuffer>
PyObject *LoadBytes(PyObject *self, PyObject *source) {
  return ParseBytes<Object, kLoadBuffer>(self, source, nullptr);
}

template <class Object, auto kSave>
PyObject *Save(PyObject *self, PyObject *name) {
  Path path;
  if (!path.Read(name)) return nullptr;
  Object &object = As<Object>(self);
  const BloomStatus status = object.guard.Run(Access::kRead, Length::kLong,
                                              [&] { return kSave(&object.handle, path.c_str()); });
  if (status == BLOOM_UNSUPPORTED) return Raise(kSaveOntoLiveFile, path.name());
  return Failed(status) ? Raise(status, path.name()) : Py_NewRef(Py_None);
}

template <class Object, auto kSize, auto kWrite>
PyObject *ToBytes(PyObject *self, PyObject * /*no_arguments*/) {
  Object &object = As<Object>(self);
  Ref bytes;
  const BloomStatus status = object.guard.Run(Access::kRead, Length::kLong, [&]() -> BloomStatus {
    // Within the guard, so that the size stays right.
    const auto size = static_cast<size_t>(kSize(&object.handle));
    const PyGILState_STATE gil = PyGILState_Ensure();
    bytes.reset(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
    PyGILState_Release(gil);
    return bytes ? kWrite(&object.handle, PyBytes_AS_STRING(bytes.get()), size) : kRaised;
  });
  return Failed(status) ? Raise(status) : bytes.release();
}

template <class Object, auto kGet>
PyObject *GetLabel(PyObject *self, void * /*closure*/) {
  Object &object = As<Object>(self);
  std::array<char, BLOOM_MAX_LABEL_BYTES + 1> label{};
  const BloomStatus status = object.guard.Run(Access::kRead, Length::kQuick, [&] {
    std::strncpy(label.data(), kGet(&object.handle), BLOOM_MAX_LABEL_BYTES);
    return BLOOM_OK;
  });
  return Failed(status) ? Raise(status) : PyUnicode_FromString(label.data());
}

template <class Object, auto kSet>
int SetLabel(PyObject *self, PyObject *text, void * /*closure*/) {
  Object &object = As<Object>(self);
  const char *label = "";
  if (text != nullptr && PyArg_Parse(text, "s", &label) == 0) return -1;
  const auto set = [&] { return kSet(&object.handle, label); };
  return Report(object.guard.Run(Access::kWrite, Length::kQuick, set)) ? 0 : -1;
}

// Makes the type, and adds it to the module. The package's classes derive from it.
template <class Object>
bool AddType(PyObject *module, const char *name, PyMethodDef *methods, PyGetSetDef *properties,
             objobjproc contains) {
  PyType_Slot slots[] = {{Py_tp_new, reinterpret_cast<void *>(New<Object>)},
                         {Py_tp_dealloc, reinterpret_cast<void *>(Deallocate<Object>)},
                         {Py_sq_contains, reinterpret_cast<void *>(contains)},
                         {Py_tp_methods, methods},
                         {Py_tp_getset, properties},
                         {}};
  PyType_Spec spec{name, sizeof(Object), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  Object::type = reinterpret_cast<PyTypeObject *>(PyType_FromSpec(&spec));
  return Object::type != nullptr && PyModule_AddType(module, Object::type) == 0;
}

}  // namespace bloomkit::python
