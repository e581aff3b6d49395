/* The library's structs to and from Python values. Failures leave an exception set. */
#ifndef SSJOIN_PYTHON_CONVERT_H
#define SSJOIN_PYTHON_CONVERT_H

#include <Python.h>

#include "ssjoin.h"

/* An "O&" converter from an `Options`, which must outlive the ssjoin_options. */
int options_from_python(PyObject *object, void *options);

PyObject *text_to_python(const char *text);
PyObject *device_to_python(const ssjoin_device *device);
/* The bytes of the four columns, of which the confidence may have none. */
PyObject *batch_to_python(const ssjoin_batch *batch);
PyObject *summary_to_python(const ssjoin_summary *summary);

/* Sets the built-in exception that fits `error`, and returns NULL. */
PyObject *raise_error(const ssjoin_error *error);

/* The same for an error whose message says all. */
PyObject *raise_message(const ssjoin_error *error);

#endif
