// Arrow's C data and stream interfaces, through which data frame libraries hand over columns:
// https://arrow.apache.org/docs/format/CDataInterface.html
#pragma once

#include "table.h"

namespace bloomkit::python {

// Says where the values of a chunk lie. That is a pair: the capsules of an Arrow schema and array,
// or a memoryview and its Arrow format. It must outlive the table. False with an exception set.
bool DescribeChunk(PyObject *chunk, Table &table);

// From the capsule of a stream: that of its schema; and that of its next array, or None at its end.
PyObject *ReadSchema(PyObject *module, PyObject *stream);
PyObject *ReadArray(PyObject *module, PyObject *stream);

}  // namespace bloomkit::python
