/* Reads Arrow string arrays through the Arrow C data interface, without copying them. */
#ifndef SSJOIN_PYTHON_ARROW_H
#define SSJOIN_PYTHON_ARROW_H

#include <Python.h>

#include "ssjoin.h"

typedef struct arrow_input {
    ssjoin_input input;
    ssjoin_column *columns; /* as in the tuple */
} arrow_input;

/* `arrays` is a tuple of what __arrow_c_array__ returns for large strings without nulls: the text,
 * each block key, and then so many required `values`. It must outlive `view`. Returns false with an
 * exception set. Either way, call arrow_input_free. */
bool arrow_input_init(arrow_input *view, PyObject *arrays, uint32_t values);

void arrow_input_free(arrow_input *view);

#endif
