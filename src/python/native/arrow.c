#include "arrow.h"

#include <string.h>

/* The leading members of the interface's ArrowSchema and ArrowArray, whose layout is frozen. The
 * capsules own the structs and release them, so the other members are never needed. */
typedef struct arrow_schema {
    const char *format;
} arrow_schema;

typedef struct arrow_array {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t buffer_count;
    int64_t child_count;
    const void **buffers;
} arrow_array;

enum {
    OFFSETS_BUFFER = 1,
    BYTES_BUFFER = 2
};

static const arrow_array *open_capsules(PyObject *pair)
{
    PyObject *schema_capsule = NULL;
    PyObject *array_capsule = NULL;
    if (!PyArg_ParseTuple(pair, "OO", &schema_capsule, &array_capsule)) {
        return NULL;
    }
    const arrow_schema *schema = PyCapsule_GetPointer(schema_capsule, "arrow_schema");
    const arrow_array *array = schema ? PyCapsule_GetPointer(array_capsule, "arrow_array") : NULL;
    if (array && (strcmp(schema->format, "U") != 0 || array->null_count != 0)) {
        PyErr_SetString(PyExc_TypeError, "expected an Arrow array of large strings without nulls");
        return NULL;
    }
    return array;
}

static ssjoin_column as_column(const arrow_array *array)
{
    /* The interface lets a buffer be NULL when nothing is in it. */
    static const uint64_t no_offsets[1] = {0};
    const uint64_t *offsets = array->buffers[OFFSETS_BUFFER];
    const char *bytes = array->buffers[BYTES_BUFFER];
    return (ssjoin_column){.bytes = bytes ? bytes : "",
                           .offsets = array->length ? offsets + array->offset : no_offsets};
}

bool arrow_input_init(arrow_input *view, PyObject *arrays, uint32_t values)
{
    *view = (arrow_input){.input.struct_size = sizeof view->input};
    const Py_ssize_t count = PyTuple_Size(arrays);
    if (count <= (Py_ssize_t)values) {
        PyErr_SetString(PyExc_TypeError, "expected a tuple of Arrow arrays");
        return false;
    }
    view->columns = PyMem_Calloc((size_t)count, sizeof *view->columns);
    if (!view->columns) {
        PyErr_NoMemory();
        return false;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        const arrow_array *array = open_capsules(PyTuple_GetItem(arrays, i));
        if (!array) {
            return false;
        }
        if (i > 0 && (uint64_t)array->length != view->input.count) {
            PyErr_SetString(PyExc_ValueError, "the columns differ in length");
            return false;
        }
        view->input.count = (uint64_t)array->length;
        view->columns[i] = as_column(array);
    }
    view->input.text = view->columns[0];
    view->input.keys = view->columns + 1;
    view->input.key_count = (uint32_t)(count - 1) - values;
    view->input.values = view->input.keys + view->input.key_count;
    return true;
}

void arrow_input_free(arrow_input *view)
{
    PyMem_Free(view->columns);
    view->columns = NULL;
}
