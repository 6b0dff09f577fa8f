// Keys that are Python objects in a list. Reading them takes the GIL.
#pragma once

#include "guard.h"
#include "run.h"

namespace bloomkit::python {

// Sends the first `rows` keys, taking the guard for one run at a time. It stops at a bad key,
// having sent those before it.
BloomStatus SendList(PyObject *list, size_t rows, const BatchCall &call, Guard &guard,
                     Access access, Run &run, uint8_t *answers);

}  // namespace bloomkit::python
