/* The library's values to and from Python's. Failures leave an exception set. */
#ifndef SSJOIN_PYTHON_CONVERT_H
#define SSJOIN_PYTHON_CONVERT_H

#include <Python.h>

#include "ssjoin.h"

/* None for NULL. */
PyObject *text_to_python(const char *text);
PyObject *names_to_python(ssjoin_names names);

/* From a tuple of bytes, which must outlast them. Free the items with PyMem_Free. */
bool names_from_python(PyObject *tuple, ssjoin_names *names);

/* Each moves its argument into a capsule of Arrow's PyCapsule interface, or else releases it. */
PyObject *schema_to_python(struct ArrowSchema *schema);
PyObject *array_to_python(struct ArrowArray *array);

/* Sets the built-in exception that fits `error`, and returns NULL. */
PyObject *raise_error(const ssjoin_error *error);

#endif
