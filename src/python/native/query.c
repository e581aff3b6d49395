#include "convert.h"
#include "module.h"

typedef unsigned long long wide;

static const char query_name[] = "ssjoin_query";

int query_from_python(PyObject *capsule, void *query)
{
    return (*(struct held_query **)query = PyCapsule_GetPointer(capsule, query_name)) != NULL;
}

static void destroy(PyObject *capsule)
{
    struct held_query *held = PyCapsule_GetPointer(capsule, query_name);
    ssjoin_query_free(held->query);
    PyMem_Free((void *)held->files[0].items);
    PyMem_Free((void *)held->files[1].items);
    Py_XDECREF(held->borrowed);
    PyMem_Free(held);
}

static bool check(struct held_query *held, ssjoin_status status)
{
    return status == SSJOIN_OK || raise_error(&held->state.error);
}

static bool start(struct held_query *held, PyObject *options, uint32_t tables, PyObject *index)
{
    ssjoin_error *error = &held->state.error;
    const ssjoin_client client = {.struct_size = sizeof client,
                                  .on_message = on_message,
                                  .on_progress = on_progress,
                                  .user = &held->state};
    bool ok = check(held, ssjoin_query_new(&client, &held->query, error));
    for (Py_ssize_t i = 0; ok && i < PyTuple_Size(options); i++) {
        const char *name = NULL;
        PyObject *given = NULL;
        const char *value = NULL;
        ok = PyArg_ParseTuple(PyTuple_GetItem(options, i), "sO", &name, &given) &&
             (given == Py_None || PyArg_Parse(given, "y", &value)) &&
             check(held, ssjoin_query_set(held->query, name, value, error));
    }
    ssjoin_index **slot = NULL;
    if (ok && index != Py_None) {
        ok = index_from_python(index, &slot);
        ssjoin_query_use_index(held->query, slot);
    }
    return ok && CALL_LIBRARY(&held->state,
                              ssjoin_query_check(held->query, tables, &held->request, error));
}

static PyObject *query_new(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *options = NULL;
    PyObject *index = NULL;
    PyObject *listener = NULL;
    uint32_t tables = 0;
    if (!PyArg_ParseTuple(args, "O!IOO", &PyTuple_Type, &options, &tables, &index, &listener)) {
        return NULL;
    }
    struct held_query *held = PyMem_Calloc(1, sizeof *held);
    if (!held) {
        return PyErr_NoMemory();
    }
    PyObject *capsule = PyCapsule_New(held, query_name, destroy);
    if (!capsule) {
        PyMem_Free(held);
        return NULL;
    }
    held->borrowed = Py_BuildValue("[OO]", index, listener);
    held->state.listener = listener;
    if (!held->borrowed || !start(held, options, tables, index)) {
        Py_DECREF(capsule);
        return NULL;
    }
    const ssjoin_context_options *devices = &held->request->devices;
    const size_t size = devices->device_count * sizeof *devices->devices;
    return Py_BuildValue(
        "NIK(Nii)", capsule, held->request->asks, (wide)held->request->max_memory,
        PyBytes_FromStringAndSize((const void *)devices->devices, (Py_ssize_t)size),
        devices->all_devices, devices->portable);
}

static PyObject *query_get(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct held_query *held = NULL;
    const char *name = NULL;
    return PyArg_ParseTuple(args, "O&s", query_from_python, &held, &name)
               ? names_to_python(ssjoin_query_get(held->query, name))
               : NULL;
}

static PyObject *query_columns(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct held_query *held = NULL;
    uint32_t side = 0;
    const ssjoin_columns *columns = NULL;
    if (!PyArg_ParseTuple(args, "O&I", query_from_python, &held, &side) ||
        !CALL_LIBRARY(&held->state,
                      ssjoin_query_columns(held->query, side, &columns, &held->state.error))) {
        return NULL;
    }
    return Py_BuildValue("NINNN", names_to_python(columns->names), columns->needed,
                         PyBool_FromLong(columns->needs_only), PyBool_FromLong(columns->needs_all),
                         PyBool_FromLong(columns->may_be_lines));
}

static PyObject *query_project(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct held_query *held = NULL;
    uint32_t side = 0;
    PyObject *tuple = NULL;
    ssjoin_names names = {0};
    PyObject *used = PyArg_ParseTuple(args, "O&IO", query_from_python, &held, &side, &tuple) &&
                             names_from_python(tuple, &names)
                         ? PyBytes_FromStringAndSize(NULL, names.count)
                         : NULL;
    bool *flags = used ? (bool *)PyBytes_AsString(used) : NULL;
    if (flags && !CALL_LIBRARY(&held->state, ssjoin_query_project(held->query, side, names, flags,
                                                                  &held->state.error))) {
        Py_CLEAR(used);
    }
    PyMem_Free((void *)names.items);
    return used;
}

static bool table_from_python(PyObject *tuple, ssjoin_table *table, ssjoin_names *files)
{
    PyObject *stream = NULL;
    PyObject *paths = NULL;
    PyObject *starts = NULL;
    int kind = 0;
    *table = (ssjoin_table){.struct_size = sizeof *table};
    if (!PyArg_ParseTuple(tuple, "OyiOSIy", &stream, &table->name, &kind, &paths, &starts,
                          &table->denied_modes, &table->all_columns) ||
        !names_from_python(paths, files)) {
        return false;
    }
    table->kind = (ssjoin_table_kind)kind;
    table->all_columns = *table->all_columns ? table->all_columns : NULL;
    table->files = files->items;
    table->file_count = files->count;
    table->file_starts = (const void *)PyBytes_AsString(starts);
    table->stream = PyCapsule_GetPointer(stream, "arrow_array_stream");
    return table->stream != NULL;
}

static PyObject *query_bind(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct held_query *held = NULL;
    PyObject *given[2] = {NULL, NULL};
    if (!PyArg_ParseTuple(args, "O&O|O", query_from_python, &held, &given[0], &given[1])) {
        return NULL;
    }
    ssjoin_table tables[2];
    struct ArrowSchema schema;
    for (int i = 0; i < 2 && given[i]; i++) {
        if (!query_keep(held, given[i]) ||
            !table_from_python(given[i], &tables[i], &held->files[i])) {
            return NULL;
        }
    }
    return CALL_LIBRARY(&held->state,
                        ssjoin_query_bind(held->query, tables, given[1] ? tables + 1 : NULL,
                                          &schema, &held->state.error))
               ? schema_to_python(&schema)
               : NULL;
}

static PyObject *query_labels(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct held_query *held = NULL;
    PyObject *capsule = NULL;
    if (!PyArg_ParseTuple(args, "O&O", query_from_python, &held, &capsule)) {
        return NULL;
    }
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, "arrow_array_stream");
    return stream && CALL_LIBRARY(&held->state,
                                  ssjoin_query_labels(held->query, stream, &held->state.error))
               ? Py_NewRef(Py_None)
               : NULL;
}

static PyObject *outcome_to_python(struct held_query *held)
{
    const ssjoin_outcome *outcome = NULL;
    if (!check(held, ssjoin_query_outcome(held->query, &outcome, &held->state.error))) {
        return NULL;
    }
    const uint64_t size = outcome->selection ? (outcome->left_rows + 7) / 8 : 0;
    return Py_BuildValue(
        "KNKNdyI", (wide)outcome->count,
        PyBytes_FromStringAndSize((const void *)outcome->selection, (Py_ssize_t)size),
        (wide)outcome->left_rows, text_to_python(outcome->json), outcome->cut, outcome->report,
        outcome->denied_modes);
}

static PyObject *query_visit(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct held_query *held = NULL;
    ssjoin_context *context = NULL;
    PyObject *on_batch = NULL;
    if (!PyArg_ParseTuple(args, "O&O&O", query_from_python, &held, context_from_python, &context,
                          &on_batch)) {
        return NULL;
    }
    held->state.on_item = on_batch;
    return CALL_LIBRARY(&held->state,
                        ssjoin_query_visit(held->query, context, on_rows, &held->state.error))
               ? outcome_to_python(held)
               : NULL;
}

static PyObject *query_commit(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct held_query *held = NULL;
    ssjoin_context *context = NULL;
    return PyArg_ParseTuple(args, "O&O&", query_from_python, &held, context_from_python,
                            &context) &&
                   CALL_LIBRARY(&held->state,
                                ssjoin_query_commit(held->query, context, &held->state.error))
               ? outcome_to_python(held)
               : NULL;
}

static PyObject *query_abandon(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    struct held_query *held = NULL;
    if (!query_from_python(capsule, &held)) {
        return NULL;
    }
    ssjoin_query_cancel(held->query);
    ssjoin_query_commit(held->query, NULL, NULL);
    return Py_NewRef(Py_None);
}

PyMethodDef query_methods[] = {
    {"query_new", query_new, METH_VARARGS, NULL},
    {"query_get", query_get, METH_VARARGS, NULL},
    {"query_columns", query_columns, METH_VARARGS, NULL},
    {"query_project", query_project, METH_VARARGS, NULL},
    {"query_bind", query_bind, METH_VARARGS, NULL},
    {"query_labels", query_labels, METH_VARARGS, NULL},
    {"query_visit", query_visit, METH_VARARGS, NULL},
    {"query_abandon", query_abandon, METH_O, NULL},
    {"query_commit", query_commit, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
