/* ssjoin_cl._files: the command's reader, src/io. _files.pyi describes it. It needs no OpenCL. */
#include "convert.h"
#include "fields.h"

#include "base/machine.h"
#include "io/encoding.h"
#include "io/listing.h"
#include "io/pipeline.h"

typedef struct reading {
    struct input_spec spec;
    struct io io;
    struct input input;
    PyObject *warnings;
} reading;

static bool field_names(PyObject *value, void *member, size_t Py_UNUSED(size))
{
    struct names *names = member;
    const Py_ssize_t count = PyTuple_Size(value);
    if (count > INPUT_MAX_NAMES) {
        PyErr_Format(PyExc_ValueError, "more columns are named than the limit of %d",
                     INPUT_MAX_NAMES);
        return false;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(value, i), "s", &names->items[names->count++])) {
            return false;
        }
    }
    return count >= 0;
}

#define SPEC(name, convert) FIELD(struct input_spec, name, convert)

static const named_field spec_fields[] = {
    SPEC(path, field_text),           SPEC(format, field_number),
    SPEC(encoding, field_text),       SPEC(delimiter, field_number),
    SPEC(no_header, field_number),    SPEC(no_quotes, field_number),
    SPEC(columns, field_names),       SPEC(blocks, field_names),
    SPEC(shows, field_names),         SPEC(shows_optional, field_number),
    SPEC(may_be_lines, field_number), SPEC(keep_cells, field_number),
    SPEC(may_lack, field_number),     SPEC(backslash_quotes, field_number),
    SPEC(side, field_number),
};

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

/* The offsets and the bytes of an Arrow array of large strings, or None. */
static PyObject *column_to_python(const ssjoin_column *column, uint64_t count)
{
    if (!column->offsets) {
        return Py_NewRef(Py_None);
    }
    const uint64_t size = column->offsets[count] - column->offsets[0] - count * column->gap;
    PyObject *offsets = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)((count + 1) * sizeof size));
    PyObject *bytes = offsets ? PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size) : NULL;
    if (!bytes) {
        Py_XDECREF(offsets);
        return NULL;
    }
    char *ends = PyBytes_AsString(offsets);
    char *text = PyBytes_AsString(bytes);
    PyThreadState *thread = PyEval_SaveThread();
    uint64_t end = 0;
    ends = copy_bytes(ends, &end, sizeof end);
    for (uint64_t i = 0; i < count; i++) {
        /* The bound holds even if another process wrote to the file while it was read. */
        struct span string = column_string(column, i);
        string.size = min64(string.size, size - end);
        memcpy(text + end, string.bytes, string.size);
        end += string.size;
        ends = copy_bytes(ends, &end, sizeof end);
    }
    PyEval_RestoreThread(thread);
    return Py_BuildValue("NN", offsets, bytes);
}

static PyObject *columns_to_python(const ssjoin_column *columns, size_t width, uint64_t count)
{
    PyObject *list = PyList_New((Py_ssize_t)width);
    for (size_t i = 0; list && i < width; i++) {
        PyObject *column = column_to_python(&columns[i], count);
        if (!column || PyList_SetItem(list, (Py_ssize_t)i, column) != 0) {
            Py_CLEAR(list);
        }
    }
    return list;
}

/* Appends `item`, which it consumes, or on failure clears the list. */
static void append(PyObject **list, PyObject *item)
{
    if (!item || PyList_Append(*list, item) != 0) {
        Py_CLEAR(*list);
    }
    Py_XDECREF(item);
}

static PyObject *lacks_to_python(const struct input *input)
{
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < INPUT_MAX_WANTED; i++) {
        if (input->lacks[i]) {
            append(&list, text_to_python(input->lacks[i]));
        }
    }
    return list;
}

static PyObject *input_to_python(const struct input *input)
{
    const struct input_spec *spec = input->spec;
    ssjoin_column columns[2 * INPUT_MAX_NAMES + 1] = {input->records};
    memcpy(columns + 1, input->keys, spec->blocks.count * sizeof *columns);
    memcpy(columns + 1 + spec->blocks.count, input->shows, spec->shows.count * sizeof *columns);
    PyObject *list =
        columns_to_python(columns, 1 + spec->blocks.count + spec->shows.count, input->count);
    if (!list) {
        return NULL;
    }
    const size_t cell_offsets = input->cell_field.offsets.size / sizeof(uint64_t);
    return Py_BuildValue("iNnNNN", (int)input->format, list, (Py_ssize_t)input->width,
                         column_to_python(&input->cells, cell_offsets ? cell_offsets - 1 : 0),
                         lacks_to_python(input), text_to_python(input->column_list));
}

static PyObject *read_input(reading *job, const char *temp_dir)
{
    if (!encoding_check(job->spec.encoding, &job->io.error)) {
        return raise_message(&job->io.error);
    }
    job->spec.may_be_lines &= !job->spec.format && !format_of_path(job->spec.path);
    job->io.messenger = (struct messenger){on_warning, job->warnings};
    job->io.is_lane = job->spec.may_lack; /* shards are read on several threads already */
    io_open(&job->io, machine_memory() / 2, temp_dir);
    PyThreadState *thread = PyEval_SaveThread();
    const bool ok = input_read(&job->input, &job->io, &job->spec);
    PyEval_RestoreThread(thread);
    PyObject *result = ok && !PyErr_Occurred() ? input_to_python(&job->input) : NULL;
    if (result && !input_check_unchanged(&job->input)) {
        Py_CLEAR(result);
    }
    input_free(&job->input);
    io_close(&job->io);
    return result || PyErr_Occurred() ? result : raise_message(&job->io.error);
}

static PyObject *read_file(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *spec = NULL;
    PyObject *folder = NULL;
    const char *temp_dir = NULL;
    reading *job = PyMem_Calloc(1, sizeof *job);
    if (!job) {
        return PyErr_NoMemory();
    }
    const bool ok = PyArg_ParseTuple(args, "OOO!", &spec, &folder, &PyList_Type, &job->warnings) &&
                    field_text(folder, &temp_dir, sizeof temp_dir) &&
                    fields_from_python(spec, spec_fields, COUNT_OF(spec_fields), &job->spec);
    PyObject *result = ok ? read_input(job, temp_dir) : NULL;
    PyMem_Free(job);
    return result;
}

static PyObject *listing_to_python(const struct listing *listing, struct io *io)
{
    PyObject *paths = PyList_New(0);
    for (size_t i = 0; paths && i < listing->count; i++) {
        append(&paths, PyBytes_FromString(listing->shards[i].path));
    }
    const struct shard *first = &listing->shards[0];
    const char *objection = listing_check_formats(listing, io) ? "" : io->error.message;
    /* Python has no summary, and the markers that Spark leaves are not worth a warning. */
    char left_out[MESSAGE_SIZE] = "";
    for (size_t i = 0; i < listing->left_out_count && !left_out[0]; i++) {
        if (listing->left_out[i].status.st_size > 0 && !strstr(listing->left_out[i].name, ".crc")) {
            listing_describe_left_out(listing, left_out);
        }
    }
    return paths ? Py_BuildValue("NnNNI", paths, (Py_ssize_t)(first->name - first->path),
                                 text_to_python(objection), text_to_python(left_out),
                                 (unsigned)io->denied)
                 : NULL;
}

static PyObject *list_shards(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *path = NULL;
    if (!PyArg_ParseTuple(args, "y", &path)) {
        return NULL;
    }
    struct io io = {0};
    struct listing listing = {0};
    PyThreadState *thread = PyEval_SaveThread();
    const bool ok = listing_make(&listing, &io, path);
    PyEval_RestoreThread(thread);
    PyObject *result = ok ? listing_to_python(&listing, &io) : raise_message(&io.error);
    listing_free(&listing);
    return result;
}

static PyObject *markers(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args))
{
    PyObject *words = PyList_New(MISSING_MARKERS);
    for (Py_ssize_t i = 0; words && i < MISSING_MARKERS; i++) {
        PyObject *word = text_to_python(missing_markers[i]);
        if (!word || PyList_SetItem(words, i, word) != 0) {
            Py_CLEAR(words);
        }
    }
    return words ? Py_BuildValue("Ni", words, MISSING_LONGEST) : NULL;
}

static PyMethodDef methods[] = {
    {"read", read_file, METH_VARARGS, NULL},
    {"shards", list_shards, METH_VARARGS, NULL},
    {"markers", markers, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ssjoin_cl._files",
                                 .m_methods = methods};

PyMODINIT_FUNC PyInit__files(void);

PyMODINIT_FUNC PyInit__files(void)
{
    return PyModuleDef_Init(&definition);
}
