/* ssjoin_cl._files: the command's reader, src/io. _files.pyi describes it. It needs no OpenCL. */
#define PY_SSIZE_T_CLEAN
#include "convert.h"

#include "base/machine.h"
#include "io/listing.h"
#include "io/pipeline.h"

typedef unsigned long long wide;

/* A file's columns, which Arrow's buffers borrow. */
typedef struct text_file {
    struct input_spec spec;
    struct io io;
    struct input input;
} text_file;

static PyObject *raise_failure(const ssjoin_error *error)
{
    PyObject *value = Py_BuildValue("Ni", text_to_python(error->message), (int)error->status);
    if (value) {
        PyErr_SetObject(PyExc_RuntimeError, value);
        Py_DECREF(value);
    }
    return NULL;
}

/* Appends `item`, which it consumes, or on failure clears the list. */
static void append(PyObject **list, PyObject *item)
{
    if (!item || PyList_Append(*list, item) != 0) {
        Py_CLEAR(*list);
    }
    Py_XDECREF(item);
}

static const char *get_option(void *values, const char *name)
{
    PyObject *value = PyErr_Occurred() ? NULL : PyDict_GetItemString(values, name);
    return value ? PyUnicode_AsUTF8AndSize(value, NULL) : NULL;
}

/* An "O&" converter from (path, values, side, asks), which must outlast the spec. */
static int spec_from_python(PyObject *tuple, void *spec)
{
    const char *path = NULL;
    PyObject *values = NULL;
    int side = 0;
    unsigned asks = 0;
    ssjoin_error error = {0};
    if (!PyArg_ParseTuple(tuple, "yO!iI", &path, &PyDict_Type, &values, &side, &asks)) {
        return 0;
    }
    if (!input_spec_init(spec, path, (enum input_side)side, asks, get_option, values, &error)) {
        raise_failure(&error);
    }
    return !PyErr_Occurred();
}

/* Likewise, from bytes or None. */
static int path_or_none(PyObject *value, void *path)
{
    return value == Py_None || PyArg_Parse(value, "y", path);
}

/* A failure leaves an exception set, which is raised when the reading ends. */
static void on_warning(void *user, ssjoin_message_kind Py_UNUSED(kind), const char *text)
{
    const PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *warning = PyErr_Occurred() ? NULL : text_to_python(text);
    if (warning) {
        PyList_Append(user, warning);
        Py_DECREF(warning);
    }
    PyGILState_Release(gil);
}

static void free_file(PyObject *capsule)
{
    text_file *file = PyCapsule_GetPointer(capsule, NULL);
    input_free(&file->input);
    PyMem_Free(file);
}

static PyObject *columns_to_python(const struct input *input)
{
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < input->columns.count; i++) {
        const struct text_column *column = input->columns.items[i];
        append(&list, Py_BuildValue("NNN((Kn)(Kn)(Kn))", text_to_python(column->name),
                                    text_to_python(column->own_name),
                                    PyBool_FromLong(column->is_found || input->is_blank),
                                    (wide)(uintptr_t)column->validity.bytes, column->validity.size,
                                    (wide)(uintptr_t)column->offsets.bytes, column->offsets.size,
                                    (wide)(uintptr_t)column->strings.bytes, column->bytes.size));
    }
    return list;
}

static PyObject *read_into(text_file *file, PyObject *args)
{
    struct input_spec *spec = &file->spec;
    ssjoin_columns *wanted = &spec->columns;
    struct span content = {0};
    PyObject *names = NULL;
    PyObject *warnings = NULL;
    const char *temp_dir = NULL;
    int flags[4] = {0};
    if (!PyArg_ParseTuple(args, "O&z#O&(OIppp)pO&O!", spec_from_python, spec, &content.bytes,
                          &content.size, path_or_none, &spec->shard_name, &names, &wanted->needed,
                          &flags[0], &flags[1], &flags[2], &flags[3], path_or_none, &temp_dir,
                          &PyList_Type, &warnings) ||
        !names_from_python(names, &wanted->names)) {
        return NULL;
    }
    wanted->needs_only = flags[0];
    wanted->needs_all = flags[1];
    wanted->may_be_lines = flags[2];
    spec->whole_objects = flags[3];
    spec->no_gap = true;
    spec->keep_rows = false;
    file->io.messenger = (struct messenger){on_warning, warnings};
    file->io.is_serial = spec->shard_name != NULL; /* shards are read on several threads already */
    io_open(&file->io, machine_memory() / 2, temp_dir);
    struct input *input = &file->input;
    PyThreadState *thread = PyEval_SaveThread();
    const bool ok = (content.bytes ? input_parse(input, &file->io, spec, content)
                                   : input_read(input, &file->io, spec)) &&
                    input_keep_only_columns(input);
    io_close(&file->io);
    PyEval_RestoreThread(thread);
    PyMem_Free((void *)wanted->names.items);
    if (!ok || PyErr_Occurred()) {
        return PyErr_Occurred() ? NULL : raise_failure(&file->io.error);
    }
    return Py_BuildValue("sNKNN", format_name(input->format), PyBool_FromLong(input->is_blank),
                         (wide)input->count, columns_to_python(input),
                         text_to_python(input->own_names));
}

static PyObject *read_file(PyObject *Py_UNUSED(module), PyObject *args)
{
    text_file *file = PyMem_Calloc(1, sizeof *file);
    PyObject *owner = file ? PyCapsule_New(file, NULL, free_file) : PyErr_NoMemory();
    if (!file || !owner) {
        PyMem_Free(file);
        return NULL;
    }
    return Py_BuildValue("NN", owner, read_into(file, args));
}

static PyObject *files_to_python(const struct shard *files, size_t count)
{
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++) {
        append(&list, Py_BuildValue("yyzL", files[i].path, files[i].name,
                                    format_name(files[i].format), (long long)files[i].status.size));
    }
    return list;
}

static PyObject *list_shards(PyObject *Py_UNUSED(module), PyObject *argument)
{
    struct input_spec spec;
    if (!spec_from_python(argument, &spec)) {
        return NULL;
    }
    struct io io = {0};
    struct listing listing = {0};
    char left_out[MESSAGE_SIZE];
    PyThreadState *thread = PyEval_SaveThread();
    const bool ok =
        listing_make(&listing, &io, spec.path) && listing_choose_formats(&listing, &io, &spec);
    listing_describe_left_out(&listing, left_out);
    PyEval_RestoreThread(thread);
    PyObject *result = ok ? Py_BuildValue("NNNNI", files_to_python(listing.shards, listing.count),
                                          files_to_python(listing.left_out, listing.left_out_count),
                                          text_to_python(left_out),
                                          PyBool_FromLong(listing.is_lone), (unsigned)io.denied)
                          : raise_failure(&io.error);
    listing_free(&listing);
    return result;
}

static PyObject *read_options(PyObject *Py_UNUSED(module), PyObject *argument)
{
    struct input_spec spec;
    return spec_from_python(argument, &spec)
               ? Py_BuildValue("Nz", PyBool_FromLong(spec.needs_columns), spec.sheet)
               : NULL;
}

static PyObject *cell_to_python(const struct cell *cell)
{
    char buffer[NAME_MAX_SIZE];
    const struct span text = name_of_cell(cell, buffer);
    return Py_BuildValue("z#", text.bytes, (Py_ssize_t)text.size);
}

static PyObject *folder_keys(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *name = NULL;
    if (!PyArg_ParseTuple(args, "y", &name)) {
        return NULL;
    }
    struct folder_keys keys;
    folder_keys_read(&keys, name);
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < keys.count; i++) {
        append(&list, Py_BuildValue("NN", cell_to_python(&keys.names[i]),
                                    cell_to_python(&keys.values[i])));
    }
    return list;
}

static PyObject *match_names(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *a = NULL;
    const char *b = NULL;
    return PyArg_ParseTuple(args, "ss", &a, &b)
               ? PyLong_FromLong(name_compare(span_of(a), span_of(b)))
               : NULL;
}

static PyObject *order_paths(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *a = NULL;
    const char *b = NULL;
    return PyArg_ParseTuple(args, "ss", &a, &b) ? PyLong_FromLong(listing_compare_names(a, b))
                                                : NULL;
}

static PyObject *leaves_out(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *name = NULL;
    return PyArg_ParseTuple(args, "s", &name) ? PyBool_FromLong(listing_leaves_out(name)) : NULL;
}

static PyMethodDef methods[] = {
    {"read", read_file, METH_VARARGS, NULL},
    {"shards", list_shards, METH_O, NULL},
    {"options", read_options, METH_O, NULL},
    {"folder_keys", folder_keys, METH_VARARGS, NULL},
    {"match_names", match_names, METH_VARARGS, NULL},
    {"order_paths", order_paths, METH_VARARGS, NULL},
    {"leaves_out", leaves_out, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ssjoin_cl._files",
                                 .m_methods = methods};

PyMODINIT_FUNC PyInit__files(void);

PyMODINIT_FUNC PyInit__files(void)
{
    return PyModuleDef_Init(&definition);
}
