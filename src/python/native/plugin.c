#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "plugin.h"

#include <errno.h>

#define MODULE "ssjoin_cl._paths.command"
#define BUFFER_READ 0x100 /* PyBUF_READ, which the limited API of 3.10 lacks */

/* A plugin_input or a plugin_output is a Python object. */

static PyObject *module_function(const char *name)
{
    PyObject *module = PyImport_ImportModule(MODULE);
    PyObject *function = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return function;
}

/* Moves any exception to `error`, and lets go of the GIL. Returns whether there was none. */
static bool leave(PyGILState_STATE gil, ssjoin_error *error)
{
    PyObject *parts[3] = {NULL};
    PyErr_Fetch(&parts[0], &parts[1], &parts[2]);
    const bool ok = !parts[0];
    if (!ok) {
        PyErr_NormalizeException(&parts[0], &parts[1], &parts[2]);
        PyObject *describe = module_function("describe");
        PyObject *said = describe ? PyObject_CallFunctionObjArgs(describe, parts[1], NULL) : NULL;
        const char *text = NULL;
        int is_misuse = 0;
        if (!said || !PyArg_ParseTuple(said, "yp", &text, &is_misuse)) {
            PyErr_Clear(); /* the module itself cannot be imported */
            Py_XDECREF(said);
            said = PyObject_Str(parts[1]);
            text = said ? PyUnicode_AsUTF8AndSize(said, NULL) : NULL;
            PyErr_Clear();
        }
        error_set(error, is_misuse ? SSJOIN_ERROR_ARGUMENT : SSJOIN_ERROR_IO, "%s",
                  text ? text : "out of memory");
        Py_XDECREF(said);
        Py_XDECREF(describe);
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        Py_XDECREF(parts[i]);
    }
    PyGILState_Release(gil);
    return ok;
}

/* ---- Streams, from a schema and an iterator of batches ---- */

typedef struct python_stream {
    PyObject *schema;
    PyObject *batches;
    ssjoin_error error;
} python_stream;

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema)
{
    python_stream *own = stream->private_data;
    const PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *capsule = PyObject_CallMethod(own->schema, "__arrow_c_schema__", NULL);
    struct ArrowSchema *given = capsule ? PyCapsule_GetPointer(capsule, "arrow_schema") : NULL;
    if (given) {
        *schema = *given;
        given->release = NULL;
    }
    Py_XDECREF(capsule);
    return leave(gil, &own->error) ? 0 : EIO;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *array)
{
    python_stream *own = stream->private_data;
    const PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *batch = PyIter_Next(own->batches);
    PyObject *pair = batch ? PyObject_CallMethod(batch, "__arrow_c_array__", NULL) : NULL;
    struct ArrowArray *given =
        pair ? PyCapsule_GetPointer(PyTuple_GetItem(pair, 1), "arrow_array") : NULL;
    array->release = NULL;
    if (given) {
        *array = *given;
        given->release = NULL;
    }
    Py_XDECREF(pair);
    Py_XDECREF(batch);
    return leave(gil, &own->error) ? 0 : EIO;
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    return ((python_stream *)stream->private_data)->error.message;
}

static void release_stream(struct ArrowArrayStream *stream)
{
    python_stream *own = stream->private_data;
    const PyGILState_STATE gil = PyGILState_Ensure();
    Py_DECREF(own->schema);
    Py_DECREF(own->batches);
    PyMem_Free(own);
    PyGILState_Release(gil);
    stream->release = NULL;
}

/* An "O&" converter. */
static int stream_from_python(PyObject *pair, void *stream)
{
    PyObject *schema = NULL;
    PyObject *batches = NULL;
    if (!PyArg_ParseTuple(pair, "OO", &schema, &batches)) {
        return 0;
    }
    python_stream *own = PyMem_Calloc(1, sizeof *own);
    if (!own) {
        PyErr_NoMemory();
        return 0;
    }
    own->schema = Py_NewRef(schema);
    own->batches = Py_NewRef(batches);
    *(struct ArrowArrayStream *)stream =
        (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, own};
    return 1;
}

/* ---- Inputs ---- */

static const char *flag(bool is_set)
{
    return is_set ? "" : NULL;
}

static struct plugin_input *open_input(struct io *io, const struct input_spec *spec,
                                       const struct listing *listing, bool *keep)
{
    const PyGILState_STATE gil = PyGILState_Ensure();
    const char delimiter[] = {spec->delimiter, '\0'};
    PyObject *type = module_function("Input");
    PyObject *input =
        type ? PyObject_CallFunction(
                   type, "y{szszszszszszsz}iIyK", spec->path, "format", format_name(spec->format),
                   "encoding", spec->encoding, "sheet", spec->sheet, "delimiter",
                   *delimiter ? delimiter : NULL, "no_header", flag(spec->no_header), "no_quotes",
                   flag(spec->no_quotes), "backslash_quotes", flag(spec->backslash_quotes),
                   (int)spec->side, spec->needs_columns ? SSJOIN_ASKS_DEDUP : 0U,
                   io->store.directory, (unsigned long long)io->max_memory)
             : NULL;
    PyObject *paths = input ? PyObject_CallMethod(input, "paths", NULL) : NULL;
    Py_ssize_t kept = 0;
    for (size_t i = 0; paths && i < listing->count && !PyErr_Occurred(); i++) {
        PyObject *path = PyBytes_FromString(listing->shards[i].path);
        keep[i] = path && PySet_Contains(paths, path) == 1;
        kept += keep[i];
        Py_XDECREF(path);
    }
    if (!PyErr_Occurred() && kept != PySet_Size(paths)) {
        PyErr_Format(PyExc_OSError, "%s changed while it was being listed", spec->path);
    }
    if (PyErr_Occurred()) {
        Py_CLEAR(input);
    }
    Py_XDECREF(paths);
    Py_XDECREF(type);
    leave(gil, &io->error);
    return (struct plugin_input *)input;
}

static PyObject *wanted_to_python(ssjoin_names names)
{
    PyObject *list = PyList_New(names.count);
    for (uint32_t i = 0; list && i < names.count; i++) {
        PyObject *name = PyBytes_FromString(names.items[i]);
        if (!name || PyList_SetItem(list, i, name) != 0) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static bool read_input(struct io *io, struct plugin_input *input, const ssjoin_columns *columns,
                       uint64_t *firsts, struct ArrowArrayStream *stream)
{
    const PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *result = PyObject_CallMethod(
        (PyObject *)input, "read", "NIiii", wanted_to_python(columns->names), columns->needed,
        columns->needs_only, columns->needs_all, columns->may_be_lines);
    PyObject *starts = NULL;
    PyObject *warnings = NULL;
    if (result && PyArg_ParseTuple(result, "O!O!O&", &PyList_Type, &starts, &PyList_Type, &warnings,
                                   stream_from_python, stream)) {
        for (Py_ssize_t i = 0; i < PyList_Size(starts); i++) {
            firsts[i] = PyLong_AsUnsignedLongLong(PyList_GetItem(starts, i));
        }
        for (Py_ssize_t i = 0; i < PyList_Size(warnings); i++) {
            io_warn(io, "%s", PyBytes_AsString(PyList_GetItem(warnings, i)));
        }
    }
    Py_XDECREF(result);
    return leave(gil, &io->error);
}

static PyObject *write_bytes(PyObject *capsule, PyObject *data)
{
    struct outfile *output = PyCapsule_GetPointer(capsule, NULL);
    PyObject *bytes = PyBytes_FromObject(data);
    if (!bytes) {
        return NULL;
    }
    const char *start = PyBytes_AsString(bytes);
    const size_t size = (size_t)PyBytes_Size(bytes);
    PyThreadState *thread = PyEval_SaveThread();
    for (size_t at = 0; at < size; at += GIB) {
        outfile_write(output, start + at, min64(size - at, GIB));
    }
    PyEval_RestoreThread(thread);
    Py_DECREF(bytes);
    return output->failed ? PyErr_Format(PyExc_OSError, "the output failed") : Py_NewRef(Py_None);
}

/* A function that writes to the output. */
static PyObject *output_to_python(struct outfile *output)
{
    static PyMethodDef method = {"write", write_bytes, METH_O, NULL};
    PyObject *capsule = PyCapsule_New(output, NULL, NULL);
    PyObject *function = capsule ? PyCFunction_New(&method, capsule) : NULL;
    Py_XDECREF(capsule);
    return function;
}

static PyObject *selection_to_python(struct span selection)
{
    return PyMemoryView_FromMemory((char *)selection.bytes, (Py_ssize_t)selection.size,
                                   BUFFER_READ);
}

static bool copy_rows(struct outfile *output, struct plugin_input *input, size_t shard,
                      struct span selection)
{
    const PyGILState_STATE gil = PyGILState_Ensure();
    Py_XDECREF(PyObject_CallMethod((PyObject *)input, "copy", "NnN", output_to_python(output),
                                   shard == SIZE_MAX ? -1 : (Py_ssize_t)shard,
                                   selection_to_python(selection)));
    return leave(gil, &output->io->error);
}

static bool select_rows(struct io *io, struct plugin_input *input, struct span selection,
                        struct ArrowArrayStream *stream)
{
    const PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *pair =
        PyObject_CallMethod((PyObject *)input, "select", "N", selection_to_python(selection));
    if (pair) {
        stream_from_python(pair, stream);
        Py_DECREF(pair);
    }
    return leave(gil, &io->error);
}

/* ---- Outputs. Python takes over a copy of each borrowed struct, whose release frees nothing. ----
 */

static void forget_schema(struct ArrowSchema *schema)
{
    schema->release = NULL;
}

static void forget_array(struct ArrowArray *array)
{
    array->release = NULL;
}

static struct plugin_output *begin_table(struct outfile *output, enum file_format format,
                                         bool has_header, const struct ArrowSchema *schema)
{
    struct ArrowSchema lent = *schema;
    lent.release = forget_schema;
    const PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *type = module_function("Output");
    PyObject *table =
        type ? PyObject_CallFunction(type, "NsiN", output_to_python(output), format_name(format),
                                     has_header, PyCapsule_New(&lent, "arrow_schema", NULL))
             : NULL;
    Py_XDECREF(type);
    leave(gil, &output->io->error);
    return (struct plugin_output *)table;
}

static bool write_table(struct outfile *output, struct plugin_output *table,
                        const struct ArrowArray *batch)
{
    struct ArrowArray lent = batch ? *batch : (struct ArrowArray){0};
    lent.release = forget_array;
    const PyGILState_STATE gil = PyGILState_Ensure();
    Py_XDECREF(batch ? PyObject_CallMethod((PyObject *)table, "write", "N",
                                           PyCapsule_New(&lent, "arrow_array", NULL))
                     : PyObject_CallMethod((PyObject *)table, "finish", NULL));
    return leave(gil, &output->io->error);
}

static void release(void *either)
{
    const PyGILState_STATE gil = PyGILState_Ensure();
    Py_XDECREF(PyObject_CallMethod(either, "close", NULL));
    Py_DECREF((PyObject *)either);
    leave(gil, &(ssjoin_error){0});
}

const struct file_plugin python_plugin = {open_input,  read_input,  copy_rows, select_rows,
                                          begin_table, write_table, release};
