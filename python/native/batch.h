// Runs a batch call on keys from any source that bloomkit/_batches.py prepares: a list, a
// memoryview with its Arrow format, the two capsules of an Arrow array, or the capsule of an Arrow
// stream.
#pragma once

#include "run.h"
#include "turn.h"

namespace bloomkit::python {

struct Batch {
  BatchCall call;
  Access access;
  // Reads every key before it uses one. Otherwise a call without answers uses them as they come, so
  // that a stream may be larger than memory.
  bool all_or_nothing = false;
  // Fails on the keys that `call` would fail on, and changes nothing. Null if any key will do, as
  // any does unless the object's reading is kParsing.
  decltype(BatchCall::function) check = nullptr;
};

// Takes (source, new_answers, the answer for a null), where new_answers(rows) gives the array to
// fill, if the call has answers. Returns (answers, whether the filter is overfull).
PyObject *RunBatch(const Batch &batch, PyObject *arguments);

// The key in the first row of a memoryview or an Arrow array, as a Python object.
PyObject *FirstKey(PyObject *module, PyObject *source);

}  // namespace bloomkit::python
