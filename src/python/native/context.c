#include "module.h"

static const char context_name[] = "ssjoin_context";

int context_from_python(PyObject *capsule, void *context)
{
    return (*(ssjoin_context **)context = PyCapsule_GetPointer(capsule, context_name)) != NULL;
}

static PyObject *list_devices(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct callbacks state = {0};
    return PyArg_ParseTuple(args, "OO", &state.on_item, &state.listener) &&
                   CALL_LIBRARY(&state,
                                ssjoin_list_devices(on_device, on_message, &state, &state.error))
               ? Py_NewRef(Py_None)
               : NULL;
}

/* A context is never closed: the package reuses it until the process ends, and by then the driver
 * may be unloading, or the process may be a forked child in which the driver would hang. */
static PyObject *open_context(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct held_query *held = NULL;
    PyObject *listener = NULL;
    if (!PyArg_ParseTuple(args, "O&O", query_from_python, &held, &listener)) {
        return NULL;
    }
    struct callbacks *state = PyMem_Calloc(1, sizeof *state);
    if (!state) {
        return PyErr_NoMemory();
    }
    state->listener = listener;
    ssjoin_context_options options = held->request->devices;
    options.on_message = on_message;
    options.user = state;
    ssjoin_context *context = NULL;
    PyObject *capsule = CALL_LIBRARY(state, ssjoin_open(&options, &context, &state->error))
                            ? PyCapsule_New(context, context_name, NULL)
                            : NULL;
    if (!capsule) {
        ssjoin_close(context);
        PyMem_Free(state);
        return NULL;
    }
    Py_INCREF(listener);
    return capsule;
}

PyMethodDef context_methods[] = {
    {"list_devices", list_devices, METH_VARARGS, NULL},
    {"open_context", open_context, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
