// The module bloomkit._native.
#include "arrow.h"
#include "batch.h"
#include "object_key.h"
#include "types.h"

namespace bloomkit::python {
namespace {

// Takes (cls, method), and defines an inherited method again for cls. Python has a shortcut for a C
// method of the object's own class, which makes add() 1.4 times as fast.
PyObject *Redefine(PyObject * /*module*/, PyObject *arguments) {
  PyTypeObject *type = nullptr;
  PyMethodDescrObject *method = nullptr;
  if (PyArg_ParseTuple(arguments, "O!O!", &PyType_Type, &type, &PyMethodDescr_Type, &method) == 0) {
    return nullptr;
  }
  if (PyType_IsSubtype(type, PyDescr_TYPE(method)) == 0) {
    return PyErr_Format(PyExc_TypeError, "%s does not inherit that method", type->tp_name);
  }
  return PyDescr_NewMethod(type, method->d_method);
}

// Takes (call, object, whether it is changed, a tuple of others that are read).
PyObject *InTurn(PyObject * /*module*/, PyObject *arguments) {
  PyObject *call = nullptr;
  PyObject *object = nullptr;
  int writes = 0;
  PyObject *others = nullptr;
  if (PyArg_ParseTuple(arguments, "OOpO!", &call, &object, &writes, &PyTuple_Type, &others) == 0) {
    return nullptr;
  }
  const Turn turn(object, writes != 0 ? Access::kWrite : Access::kRead, others);
  return turn ? PyObject_CallNoArgs(call) : nullptr;
}

PyObject *SetSupport(PyObject * /*module*/, PyObject *arguments) {
  auto &[error, warning, convert_key, made, pause] = support;
  const int is_read = PyArg_ParseTuple(Py_NewRef(arguments), "OOOOO", &error, &warning,
                                       &convert_key, &made, &pause);
  return is_read == 0 ? nullptr : Py_NewRef(Py_None);  // the extra reference keeps them alive
}

PyMethodDef functions[] = {{"immutable", Immutable, METH_O, nullptr},
                           {"as_field", AsField, METH_O, nullptr},
                           {"first_key", FirstKey, METH_O, nullptr},
                           {"read_schema", ReadSchema, METH_O, nullptr},
                           {"read_array", ReadArray, METH_O, nullptr},
                           {"set_support", SetSupport, METH_VARARGS, nullptr},
                           {"in_each", InEach, METH_VARARGS, nullptr},
                           {"in_turn", InTurn, METH_VARARGS, nullptr},
                           {"plan", Plan, METH_O, nullptr},
                           {"redefine", Redefine, METH_VARARGS, nullptr},
                           {}};

PyModuleDef definition{
    PyModuleDef_HEAD_INIT, "bloomkit._native", {}, -1, functions, {}, {}, {}, {}};

}  // namespace
}  // namespace bloomkit::python

PyMODINIT_FUNC PyInit__native() {  // NOLINT(bugprone-reserved-identifier): Python picks the name
  using namespace bloomkit::python;
  Turn::WatchForks();
  Ref module(PyModule_Create(&definition));
  const bool ready =
      module && ImportDateTime() && AddFilterType(module.get()) && AddBitmapType(module.get()) &&
      PyModule_AddStringConstant(module.get(), "VERSION", BloomVersionString()) == 0 &&
      PyModule_AddStringConstant(module.get(), "OVERFULL", BloomStatusMessage(BLOOM_OVERFULL)) == 0;
  return ready ? module.release() : nullptr;
}
