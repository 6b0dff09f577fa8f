// Runs a batch call on keys from any source that bloomkit/_batches.py prepares: a list, a
// memoryview with its Arrow format, the two capsules of an Arrow array, or the capsule of an Arrow
// stream.
#pragma once

#include "methods.h"
#include "run.h"

namespace bloomkit::python {

// Takes (source, new_answers, the answer for a null), where new_answers(rows) gives the array to
// fill, if the call has answers. Returns (answers, whether the filter is overfull).
PyObject *MakeBatchCall(const BatchCall &call, Access access, PyObject *arguments);

// The same as a method. See methods.h for an Object.
template <class Object, BatchCall::Function kFunction, size_t kAnswerSize, Access kAccess,
          BatchCall::Function kCheck = nullptr>
constexpr PyMethodDef Batched(const char *name) {
  const auto method = [](PyObject *self, PyObject *arguments) {
    return MakeBatchCall({self, As<Object>(self).reading, kFunction, kAnswerSize, kCheck}, kAccess,
                         arguments);
  };
  return {name, method, METH_VARARGS, nullptr};
}

// The key in the first row of a memoryview or an Arrow array of one column, as a Python object.
PyObject *FirstKey(PyObject *module, PyObject *source);

}  // namespace bloomkit::python
