#include "convert.h"

#include "arrow/export.h"

static const char schema_name[] = "arrow_schema";
static const char array_name[] = "arrow_array";

/* Messages quote the input and the driver, neither of which need be UTF-8. */
PyObject *text_to_python(const char *text)
{
    return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace")
                : Py_NewRef(Py_None);
}

PyObject *names_to_python(ssjoin_names names)
{
    PyObject *tuple = PyTuple_New(names.count);
    for (uint32_t i = 0; tuple && i < names.count; i++) {
        PyObject *name = text_to_python(names.items[i]);
        if (!name || PyTuple_SetItem(tuple, i, name) != 0) {
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}

bool names_from_python(PyObject *tuple, ssjoin_names *names)
{
    const Py_ssize_t count = PyTuple_Size(tuple);
    const char **items = count < 0 ? NULL : PyMem_Calloc((size_t)count, sizeof *items);
    *names = (ssjoin_names){items, (uint32_t)count};
    if (count >= 0 && !items) {
        PyErr_NoMemory();
    }
    bool ok = items != NULL;
    for (Py_ssize_t i = 0; ok && i < count; i++) {
        items[i] = PyBytes_AsString(PyTuple_GetItem(tuple, i));
        ok = items[i] != NULL;
    }
    return ok;
}

static void destroy_schema(PyObject *capsule)
{
    struct ArrowSchema *schema = PyCapsule_GetPointer(capsule, schema_name);
    ARROW_RELEASE(schema);
    PyMem_Free(schema);
}

static void destroy_array(PyObject *capsule)
{
    struct ArrowArray *array = PyCapsule_GetPointer(capsule, array_name);
    ARROW_RELEASE(array);
    PyMem_Free(array);
}

static PyObject *copy_to_capsule(const void *thing, size_t size, const char *name,
                                 PyCapsule_Destructor destroy)
{
    void *copy = PyMem_Malloc(size);
    PyObject *capsule =
        copy ? PyCapsule_New(memcpy(copy, thing, size), name, destroy) : PyErr_NoMemory();
    if (!capsule) {
        PyMem_Free(copy);
    }
    return capsule;
}

PyObject *schema_to_python(struct ArrowSchema *schema)
{
    PyObject *capsule = copy_to_capsule(schema, sizeof *schema, schema_name, destroy_schema);
    if (!capsule) {
        ARROW_RELEASE(schema);
    }
    schema->release = NULL;
    return capsule;
}

PyObject *array_to_python(struct ArrowArray *array)
{
    PyObject *capsule = copy_to_capsule(array, sizeof *array, array_name, destroy_array);
    if (!capsule) {
        ARROW_RELEASE(array);
    }
    array->release = NULL;
    return capsule;
}

static PyObject *exception_type(ssjoin_status status)
{
    switch (status) {
    case SSJOIN_ERROR_ARGUMENT:
    case SSJOIN_ERROR_INPUT:
        return PyExc_ValueError;
    case SSJOIN_ERROR_TYPE:
        return PyExc_TypeError;
    case SSJOIN_ERROR_MEMORY:
        return PyExc_MemoryError;
    case SSJOIN_ERROR_IO:
        return PyExc_OSError;
    default:
        return PyExc_RuntimeError;
    }
}

static PyObject *exception_value(const ssjoin_error *error)
{
    const bool may_have_record =
        error->status == SSJOIN_ERROR_INPUT || error->status == SSJOIN_ERROR_TYPE;
    if (may_have_record && error->record != SSJOIN_NO_RECORD) {
        /* The Python side words the place, since only it knows where these records came from. */
        return Py_BuildValue("NIK", text_to_python(error->message), error->input,
                             (unsigned long long)error->record);
    }
    if (error->status == SSJOIN_ERROR_NO_DRIVER) {
        return PyUnicode_FromFormat("%s\nOr, on an x86-64 processor: pip install 'ssjoin-cl[cpu]'",
                                    error->message);
    }
    return text_to_python(error->message);
}

PyObject *raise_error(const ssjoin_error *error)
{
    PyObject *value = exception_value(error);
    if (value) {
        PyErr_SetObject(exception_type(error->status), value);
        Py_DECREF(value);
    }
    return NULL;
}
