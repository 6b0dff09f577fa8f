// Makes a batch call on a source of keys from bloomkit/_batches.py: a list of Python objects, or a
// tuple of chunks (see arrow.h).
#pragma once

#include "methods.h"
#include "run.h"

namespace bloomkit::python {

// Takes (source, new_answers, the answer for a null), where new_answers(rows) gives the array to
// fill, if the call has answers. Returns (answers, whether the filter is overfull).
PyObject *MakeBatchCall(BatchCall call, Access access, PyObject *arguments);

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

// The key in the first row of a chunk of one column, as a Python object.
PyObject *FirstKey(PyObject *module, PyObject *chunk);

}  // namespace bloomkit::python
