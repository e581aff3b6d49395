/* A capsule holds the place of an index, which a query or index_load fills. */
#include "convert.h"
#include "module.h"

static const char index_name[] = "ssjoin_index";

int index_from_python(PyObject *capsule, void *slot)
{
    return (*(ssjoin_index ***)slot = PyCapsule_GetPointer(capsule, index_name)) != NULL;
}

static void destroy(PyObject *capsule)
{
    ssjoin_index **slot = PyCapsule_GetPointer(capsule, index_name);
    ssjoin_index_free(*slot);
    PyMem_Free(slot);
}

static PyObject *index_new(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    void *slot = PyMem_Calloc(1, sizeof(ssjoin_index *));
    PyObject *capsule = slot ? PyCapsule_New(slot, index_name, destroy) : PyErr_NoMemory();
    if (!capsule) {
        PyMem_Free(slot);
    }
    return capsule;
}

static PyObject *index_load(PyObject *Py_UNUSED(module), PyObject *args)
{
    ssjoin_index **slot = NULL;
    const char *path = NULL;
    struct held_query *held = NULL;
    if (!PyArg_ParseTuple(args, "O&yO&", index_from_python, &slot, &path, query_from_python,
                          &held)) {
        return NULL;
    }
    const ssjoin_options options = {.struct_size = sizeof options,
                                    .max_memory = held->request->max_memory,
                                    .temp_dir = held->request->temp_dir};
    return CALL_LIBRARY(&held->state, ssjoin_index_open(path, &options, slot, &held->state.error))
               ? Py_NewRef(Py_None)
               : NULL;
}

static PyObject *index_save(PyObject *Py_UNUSED(module), PyObject *args)
{
    ssjoin_index **slot = NULL;
    const char *path = NULL;
    int force = 0;
    struct callbacks state = {0};
    if (!PyArg_ParseTuple(args, "O&yp", index_from_python, &slot, &path, &force)) {
        return NULL;
    }
    /* An interrupted change may still have the turn, and need the GIL to end. */
    PyThreadState *thread = PyEval_SaveThread();
    const bool may = force || ssjoin_index_check_overwrite(*slot, path, &state.error) == SSJOIN_OK;
    PyEval_RestoreThread(thread);
    if (!may) {
        return PyErr_Format(PyExc_FileExistsError, "%s; choose another name, or add force=True",
                            state.error.message);
    }
    return CALL_LIBRARY(&state, ssjoin_index_save(*slot, path, &state.error)) ? Py_NewRef(Py_None)
                                                                              : NULL;
}

static PyObject *index_count(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    ssjoin_index **slot = NULL;
    return index_from_python(capsule, &slot)
               ? PyLong_FromUnsignedLongLong(ssjoin_index_count(*slot))
               : NULL;
}

static PyObject *take_step(PyObject *capsule, ssjoin_status step(ssjoin_index *, ssjoin_error *))
{
    ssjoin_index **slot = NULL;
    struct callbacks state = {0};
    return index_from_python(capsule, &slot) && CALL_LIBRARY(&state, step(*slot, &state.error))
               ? Py_NewRef(Py_None)
               : NULL;
}

#define STEP(name)                                                                                 \
    static PyObject *index_##name(PyObject *Py_UNUSED(module), PyObject *capsule)                  \
    {                                                                                              \
        return take_step(capsule, ssjoin_index_##name);                                            \
    }

STEP(begin)
STEP(commit)
STEP(roll_back)
STEP(refresh)
STEP(compact)

PyMethodDef index_methods[] = {
    {"index_new", index_new, METH_NOARGS, NULL},
    {"index_load", index_load, METH_VARARGS, NULL},
    {"index_save", index_save, METH_VARARGS, NULL},
    {"index_count", index_count, METH_O, NULL},
    {"index_begin", index_begin, METH_O, NULL},
    {"index_commit", index_commit, METH_O, NULL},
    {"index_roll_back", index_roll_back, METH_O, NULL},
    {"index_refresh", index_refresh, METH_O, NULL},
    {"index_compact", index_compact, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};
