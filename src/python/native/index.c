#include "index.h"

#include "base/util.h"
#include "convert.h"

static const char index_name[] = "ssjoin_index";

ssjoin_index *index_from_python(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, index_name);
}

static void destroy(PyObject *capsule)
{
    ssjoin_index_free(index_from_python(capsule));
}

static PyObject *index_to_python(ssjoin_index *index, const ssjoin_error *error)
{
    PyObject *capsule = index ? PyCapsule_New(index, index_name, destroy) : raise_error(error);
    if (!capsule) {
        ssjoin_index_free(index);
    }
    return capsule;
}

typedef struct held_names {
    ssjoin_names names;
    const char *items[SSJOIN_MAX_NAMES];
} held_names;

/* An "O&" converter from a tuple of strings. The library refuses too many. */
static int names_from_python(PyObject *tuple, void *target)
{
    held_names *held = target;
    const Py_ssize_t count = PyTuple_Size(tuple);
    held->names = (ssjoin_names){held->items, (uint32_t)count};
    for (Py_ssize_t i = 0; i < count && i < SSJOIN_MAX_NAMES; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "s", &held->items[i])) {
            return false;
        }
    }
    return count >= 0;
}

static PyObject *names_to_python(ssjoin_names names)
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

PyObject *index_new(PyObject *Py_UNUSED(module), PyObject *args)
{
    held_names lists[4];
    int has_id = 0;
    held_options held;
    if (!PyArg_ParseTuple(args, "(O&O&O&O&p)O&", names_from_python, &lists[0], names_from_python,
                          &lists[1], names_from_python, &lists[2], names_from_python, &lists[3],
                          &has_id, options_from_python, &held)) {
        return NULL;
    }
    const ssjoin_layout layout = {sizeof layout,  lists[0].names, lists[1].names,
                                  lists[2].names, lists[3].names, has_id};
    ssjoin_index *index = NULL;
    ssjoin_error error;
    ssjoin_index_new(&layout, &held.options, &index, &error);
    return index_to_python(index, &error);
}

PyObject *index_load(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *path = NULL;
    held_options held;
    if (!PyArg_ParseTuple(args, "yO&", &path, options_from_python, &held)) {
        return NULL;
    }
    ssjoin_index *index = NULL;
    ssjoin_error error;
    PyThreadState *thread = PyEval_SaveThread();
    ssjoin_index_load(path, &held.options, &index, &error);
    PyEval_RestoreThread(thread);
    return index_to_python(index, &error);
}

PyObject *index_save(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *capsule = NULL;
    const char *path = NULL;
    int force = 0;
    unsigned denied = 0;
    ssjoin_index *index = PyArg_ParseTuple(args, "OypI", &capsule, &path, &force, &denied)
                              ? index_from_python(capsule)
                              : NULL;
    if (!index) {
        return NULL;
    }
    ssjoin_error error;
    if (!force && ssjoin_index_check_overwrite(index, path, &error) != SSJOIN_OK) {
        return PyErr_Format(PyExc_FileExistsError, "%s; choose another name, or add force=True",
                            error.message);
    }
    ssjoin_index_deny(index, denied);
    PyThreadState *thread = PyEval_SaveThread();
    const ssjoin_status status = ssjoin_index_save(index, path, &error);
    PyEval_RestoreThread(thread);
    return status == SSJOIN_OK ? Py_NewRef(Py_None) : raise_error(&error);
}

PyObject *index_describe(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const ssjoin_index_info *info = ssjoin_index_describe(index_from_python(capsule));
    if (!info) {
        return NULL;
    }
    const ssjoin_layout *layout = info->layout;
    return Py_BuildValue("K(NNNNN)", (unsigned long long)info->records->count,
                         names_to_python(layout->columns), names_to_python(layout->keys),
                         names_to_python(layout->values), names_to_python(layout->types),
                         PyBool_FromLong(layout->has_id));
}

static PyObject *take(const ssjoin_column *column, uint64_t records, const uint64_t *rows,
                      size_t count)
{
    PyObject *offsets = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)((count + 1) * sizeof *rows));
    if (!offsets) {
        return NULL;
    }
    uint64_t *ends = (void *)PyBytes_AsString(offsets);
    ends[0] = 0;
    for (size_t i = 0; i < count; i++) {
        ends[i + 1] = ends[i];
        if (rows[i] < records) {
            ends[i + 1] += column->offsets[rows[i] + 1] - column->offsets[rows[i]] - column->gap;
        }
    }
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)ends[count]);
    char *out = bytes ? PyBytes_AsString(bytes) : NULL;
    for (size_t i = 0; out && i < count; i++) {
        if (rows[i] < records) {
            memcpy(out + ends[i], column->bytes + column->offsets[rows[i]], ends[i + 1] - ends[i]);
        }
    }
    return Py_BuildValue("NN", offsets, bytes);
}

PyObject *index_take(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *capsule = NULL;
    uint32_t column = 0;
    PyObject *rows = NULL;
    const ssjoin_index_info *info = PyArg_ParseTuple(args, "OIS", &capsule, &column, &rows)
                                        ? ssjoin_index_describe(index_from_python(capsule))
                                        : NULL;
    if (!info) {
        return NULL;
    }
    if (column > info->layout->values.count) {
        return PyErr_Format(PyExc_IndexError, "the index has no column %u", column);
    }
    const ssjoin_input *records = info->records;
    return take(column ? &records->values[column - 1] : &records->text, records->count,
                (const void *)PyBytes_AsString(rows),
                (size_t)PyBytes_Size(rows) / sizeof(uint64_t));
}
