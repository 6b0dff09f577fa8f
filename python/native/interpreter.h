// What the whole extension needs of Python: references, buffers and exceptions.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <bloomkit/bloom.h>

#include <cstdint>
#include <memory>
#include <new>

namespace bloomkit::python {

struct Release {
  void operator()(PyObject *object) const { Py_DECREF(object); }
};
using Ref = std::unique_ptr<PyObject, Release>;

// A T on the heap, or null with MemoryError set. There are no C++ exceptions here.
template <class T, class... Fields>
std::unique_ptr<T> Allocate(Fields... fields) {
  std::unique_ptr<T> made(new (std::nothrow) T{fields...});
  if (!made) PyErr_NoMemory();
  return made;
}

// Null if there is no memory. It needs no GIL.
template <class T>
std::unique_ptr<T[]> AllocateArray(size_t count) {
  return std::unique_ptr<T[]>(new (std::nothrow) T[count]);
}

// No destructor takes the GIL back, since at exit Python ends a daemon thread in that very call.
template <class Work>
auto WithoutGil(const Work &work) {
  PyThreadState *const thread = PyEval_SaveThread();
  const auto result = work();
  PyEval_RestoreThread(thread);
  return result;
}

// An object's memory, which cannot be freed or resized while this lives.
struct Buffer : Py_buffer {
  Buffer() : Py_buffer{} {}
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;
  ~Buffer() { PyBuffer_Release(this); }

  bool Open(PyObject *object, int flags) { return PyObject_GetBuffer(object, this, flags) == 0; }
  size_t size() const { return static_cast<size_t>(len); }
};

// The Python objects that the extension uses, in the order in which _values.py hands them over.
struct Support {
  PyObject *error;
  PyObject *overfull_warning;
  PyObject *convert_key;
  PyObject *made;
  PyObject *pause;
};
inline Support support;

// Statuses of our own: an exception is already set, or Refuse has described one.
constexpr BloomStatus kRaised = 1000, kRefused = 1001;

// Code without the GIL cannot raise. So it returns this status, and its caller raises it later.
inline thread_local std::pair<PyObject *, const char *> refusal;
inline BloomStatus Refuse(PyObject *exception_type, const char *message) {
  refusal = {exception_type, message};
  return kRefused;
}

inline bool Failed(BloomStatus status) { return status > BLOOM_OVERFULL; }

// What BLOOM_INVALID_KEY was about, for its message. The text may be cut short.
struct BadText {
  uint32_t key_type;
  size_t size;
  char text[80];
};
inline thread_local BadText bad_text;

// Sets the exception for a failure, and returns null. `path` is the file that it concerns.
PyObject *Raise(BloomStatus status, PyObject *path = nullptr);

// Raises, or warns of an overfull filter. False if there is now an exception.
bool ReportProblem(BloomStatus status);
inline bool Report(BloomStatus status) { return status == BLOOM_OK || ReportProblem(status); }

inline PyObject *ToPython(bool value) { return Py_NewRef(value ? Py_True : Py_False); }
inline PyObject *ToPython(uint64_t value) { return PyLong_FromUnsignedLongLong(value); }
inline PyObject *ToPython(double value) { return PyFloat_FromDouble(value); }
inline PyObject *ToPython(const char *text) { return PyUnicode_FromString(text); }

// Each is false, with an exception set, if the object does not fit.
bool FromPython(PyObject *object, uint64_t &value);
bool FromPython(PyObject *object, double &value);

}  // namespace bloomkit::python
