/* ssjoin_cl._native: the library, call for call. _native.pyi describes it. */
#ifndef SSJOIN_PYTHON_MODULE_H
#define SSJOIN_PYTHON_MODULE_H

#include "callbacks.h"

struct held_query {
    ssjoin_query *query;
    const ssjoin_request *request;
    struct callbacks state;
    PyObject *borrowed; /* a list */
    ssjoin_names files[2];
};

/* Keeps an object that the query points into. */
static inline bool query_keep(struct held_query *held, PyObject *object)
{
    return PyList_Append(held->borrowed, object) == 0;
}

/* "O&" converters of the capsules. */
int context_from_python(PyObject *capsule, void *context); /* to ssjoin_context * */
int query_from_python(PyObject *capsule, void *query);     /* to struct held_query * */
int index_from_python(PyObject *capsule, void *slot);      /* to ssjoin_index ** */

extern PyMethodDef context_methods[];
extern PyMethodDef query_methods[];
extern PyMethodDef index_methods[];
extern PyMethodDef step_methods[];
extern PyMethodDef text_methods[];

#endif
