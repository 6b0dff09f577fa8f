// Keys that are Python objects in a list. Reading them takes the GIL.
#pragma once

#include "run.h"

namespace bloomkit::python {

// Sends the first `rows` keys. It stops at a bad key, having sent those before it.
BloomStatus SendList(PyObject *list, size_t rows, const BatchCall &call, Run &run,
                     uint8_t *answers);

}  // namespace bloomkit::python
