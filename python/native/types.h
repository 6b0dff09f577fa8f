// The extension's two types. bloomkit/_native.pyi lists their methods.
#pragma once

#include "interpreter.h"

namespace bloomkit::python {

bool AddFilterType(PyObject *module);
bool AddBitmapType(PyObject *module);

// Takes a filter's options, and returns (byte_size, keys, rate, probes).
PyObject *Plan(PyObject *module, PyObject *tuple);

// Takes (key, a tuple of filters, an array with room for a bool for each).
PyObject *InEach(PyObject *module, PyObject *arguments);

}  // namespace bloomkit::python
