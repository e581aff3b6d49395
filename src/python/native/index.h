/* The functions of ssjoin_cl._native that need an index and no context. */
#ifndef SSJOIN_PYTHON_INDEX_H
#define SSJOIN_PYTHON_INDEX_H

#include <Python.h>

#include "ssjoin.h"

/* NULL, with an exception set, for any other object. */
ssjoin_index *index_from_python(PyObject *capsule);

PyObject *index_new(PyObject *module, PyObject *args);
PyObject *index_load(PyObject *module, PyObject *args);
PyObject *index_save(PyObject *module, PyObject *args);
PyObject *index_describe(PyObject *module, PyObject *capsule);
PyObject *index_take(PyObject *module, PyObject *args);

#endif
