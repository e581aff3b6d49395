/* The library's structs to and from Python values. Failures leave an exception set. */
#ifndef SSJOIN_PYTHON_CONVERT_H
#define SSJOIN_PYTHON_CONVERT_H

#include <Python.h>

#include "ssjoin.h"

typedef struct held_options {
    ssjoin_options options;
    ssjoin_requirement requirements[SSJOIN_MAX_REQUIREMENTS];
} held_options;

/* An "O&" converter to those from an `Options`, which must outlive them. */
int options_from_python(PyObject *object, void *options);

PyObject *text_to_python(const char *text);
PyObject *device_to_python(const ssjoin_device *device);
/* The bytes of each column that it has. */
PyObject *batch_to_python(const ssjoin_batch *batch, uint32_t requirements);
PyObject *summary_to_python(const ssjoin_summary *summary);

/* Sets the built-in exception that fits `error`, and returns NULL. */
PyObject *raise_error(const ssjoin_error *error);

/* The same for an error whose message says all. */
PyObject *raise_message(const ssjoin_error *error);

#endif
