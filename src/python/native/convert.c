#include "convert.h"

#include "base/util.h"
#include "fields.h"

typedef unsigned long long wide;

#define OPTION(name, convert) FIELD(ssjoin_options, name, convert)

/* Sets the size too. */
static bool field_frequencies(PyObject *value, void *member, size_t Py_UNUSED(size))
{
    ssjoin_options *options = (void *)((char *)member - offsetof(ssjoin_options, frequencies));
    options->frequencies = PyBytes_AsString(value);
    options->frequencies_size = options->frequencies ? (size_t)PyBytes_Size(value) : 0;
    return options->frequencies != NULL;
}

/* From a tuple of (measure, threshold, value). Sets the count too. */
static bool field_requirements(PyObject *value, void *member, size_t Py_UNUSED(size))
{
    held_options *held = (void *)((char *)member - offsetof(ssjoin_options, requirements));
    const Py_ssize_t count = PyTuple_Size(value);
    for (Py_ssize_t i = 0; i < count && i < SSJOIN_MAX_REQUIREMENTS; i++) {
        int measure = 0;
        if (!PyArg_ParseTuple(PyTuple_GetItem(value, i), "isI", &measure,
                              &held->requirements[i].threshold, &held->requirements[i].value)) {
            return false;
        }
        held->requirements[i].measure = (ssjoin_measure)measure;
    }
    held->options.requirements = held->requirements;
    held->options.requirement_count = (uint32_t)count; /* the library refuses too many */
    return count >= 0;
}

/* NOLINTBEGIN(bugprone-sizeof-expression): some members are pointers */
static const named_field option_fields[] = {
    OPTION(threshold, field_text),    OPTION(measure, field_number),
    OPTION(tokens, field_number),     OPTION(qgram, field_number),
    OPTION(shingle, field_number),    OPTION(keep, field_number),
    OPTION(multiset, field_number),   OPTION(answer, field_number),
    OPTION(top, field_number),        OPTION(unsorted, field_number),
    OPTION(shard, field_number),      OPTION(shards, field_number),
    OPTION(max_memory, field_number), OPTION(max_device_memory, field_number),
    OPTION(temp_dir, field_text),     OPTION(flags, field_number),
    OPTION(fold, field_number),       OPTION(frequencies, field_frequencies),
    OPTION(max_edits, field_number),  OPTION(requirements, field_requirements),
};
/* NOLINTEND(bugprone-sizeof-expression) */

int options_from_python(PyObject *object, void *options)
{
    *(ssjoin_options *)options = (ssjoin_options){.struct_size = sizeof(ssjoin_options)};
    return fields_from_python(object, option_fields, COUNT_OF(option_fields), options);
}

/* Messages quote the input and the driver, neither of which need be UTF-8. */
PyObject *text_to_python(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace");
}

PyObject *device_to_python(const ssjoin_device *device)
{
    return Py_BuildValue("INNNNNIKN", device->index, text_to_python(device->name),
                         text_to_python(device->type), text_to_python(device->vendor),
                         text_to_python(device->platform), text_to_python(device->driver),
                         device->compute_units, (wide)device->memory,
                         PyBool_FromLong(device->is_default));
}

static PyObject *bytes_to_python(const void *bytes, size_t size)
{
    return PyBytes_FromStringAndSize(bytes, bytes ? (Py_ssize_t)size : 0);
}

PyObject *batch_to_python(const ssjoin_batch *batch, uint32_t requirements)
{
    const void *columns[4 + SSJOIN_MAX_REQUIREMENTS] = {batch->left, batch->right,
                                                        batch->similarity};
    Py_ssize_t count = 3;
    if (batch->confidence) {
        columns[count++] = batch->confidence;
    }
    if (batch->edits) {
        columns[count++] = batch->edits;
    }
    for (uint32_t i = 0; batch->scores && i < requirements; i++) {
        columns[count++] = batch->scores[i];
    }
    PyObject *tuple = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++) {
        size_t size = columns[i] == batch->edits ? sizeof *batch->edits : sizeof *batch->left;
        PyObject *item = bytes_to_python(columns[i], batch->count * size);
        if (!item || PyTuple_SetItem(tuple, i, item) != 0) {
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}

static PyObject *bands_to_python(const ssjoin_summary *summary)
{
    PyObject *bands = PyList_New((Py_ssize_t)summary->band_count);
    for (size_t i = 0; bands && i < summary->band_count; i++) {
        static const ssjoin_batch no_examples;
        const ssjoin_band *band = &summary->bands[i];
        PyObject *item =
            Py_BuildValue("ddKN", band->low, band->high, (wide)band->pairs,
                          batch_to_python(band->examples ? band->examples : &no_examples, 0));
        if (!item || PyList_SetItem(bands, (Py_ssize_t)i, item) != 0) {
            Py_CLEAR(bands);
        }
    }
    return bands;
}

PyObject *summary_to_python(const ssjoin_summary *summary)
{
    return Py_BuildValue("NKKKKNdN", text_to_python(summary->json), (wide)summary->rows,
                         (wide)summary->empty_keys, (wide)summary->clusters,
                         (wide)summary->largest_cluster, bands_to_python(summary), summary->cut,
                         bytes_to_python(summary->frequencies, summary->frequencies_size));
}

static PyObject *exception_type(ssjoin_status status)
{
    switch (status) {
    case SSJOIN_ERROR_ARGUMENT:
    case SSJOIN_ERROR_INPUT:
        return PyExc_ValueError;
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
    switch (error->status) {
    case SSJOIN_ERROR_INPUT:
        /* The Python side words the place, since only it knows where these records came from. */
        return Py_BuildValue("NIK", text_to_python(error->message), error->input,
                             (wide)error->record);
    case SSJOIN_ERROR_NO_DRIVER:
        return PyUnicode_FromFormat("%s\nOr, on an x86-64 processor: pip install 'ssjoin-cl[cpu]'",
                                    error->message);
    default:
        return text_to_python(error->message);
    }
}

/* Consumes `value`. */
static PyObject *raise_value(ssjoin_status status, PyObject *value)
{
    if (value) {
        PyErr_SetObject(exception_type(status), value);
        Py_DECREF(value);
    }
    return NULL;
}

PyObject *raise_error(const ssjoin_error *error)
{
    return raise_value(error->status, exception_value(error));
}

PyObject *raise_message(const ssjoin_error *error)
{
    return raise_value(error->status, text_to_python(error->message));
}
