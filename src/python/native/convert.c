#include "convert.h"

#include <string.h>

typedef unsigned long long wide;

int options_from_python(PyObject *tuple, void *options)
{
    ssjoin_options parsed = {.struct_size = sizeof parsed};
    int measure = 0;
    int tokens = 0;
    int answer = 0;
    int multiset = 0;
    int unsorted = 0;
    wide max_memory = 0;
    wide max_device_memory = 0;
    PyObject *temp_dir = NULL;
    if (!PyArg_ParseTuple(tuple, "siiIIIpiIpIIKKO", &parsed.threshold, &measure, &tokens,
                          &parsed.qgram, &parsed.shingle, &parsed.keep, &multiset, &answer,
                          &parsed.top, &unsorted, &parsed.shard, &parsed.shards, &max_memory,
                          &max_device_memory, &temp_dir)) {
        return 0;
    }
    if (temp_dir != Py_None) {
        parsed.temp_dir = PyBytes_AsString(temp_dir);
        if (!parsed.temp_dir) {
            return 0;
        }
    }
    parsed.measure = (ssjoin_measure)measure;
    parsed.tokens = (ssjoin_tokens)tokens;
    parsed.answer = (ssjoin_answer)answer;
    parsed.multiset = multiset;
    parsed.unsorted = unsorted;
    parsed.max_memory = max_memory;
    parsed.max_device_memory = max_device_memory;
    *(ssjoin_options *)options = parsed;
    return 1;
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

PyObject *batch_to_python(const ssjoin_batch *batch)
{
    const Py_ssize_t size = (Py_ssize_t)(batch->count * sizeof *batch->left);
    return Py_BuildValue("NNN", PyBytes_FromStringAndSize((const char *)batch->left, size),
                         PyBytes_FromStringAndSize((const char *)batch->right, size),
                         PyBytes_FromStringAndSize((const char *)batch->similarity, size));
}

static PyObject *bands_to_python(const ssjoin_summary *summary)
{
    PyObject *bands = PyList_New((Py_ssize_t)summary->band_count);
    for (size_t i = 0; bands && i < summary->band_count; i++) {
        static const ssjoin_batch no_examples;
        const ssjoin_band *band = &summary->bands[i];
        PyObject *item =
            Py_BuildValue("ddKN", band->low, band->high, (wide)band->pairs,
                          batch_to_python(band->examples ? band->examples : &no_examples));
        if (!item || PyList_SetItem(bands, (Py_ssize_t)i, item) != 0) {
            Py_CLEAR(bands);
        }
    }
    return bands;
}

PyObject *summary_to_python(const ssjoin_summary *summary)
{
    return Py_BuildValue("NKKKKN", text_to_python(summary->json), (wide)summary->rows,
                         (wide)summary->empty_keys, (wide)summary->clusters,
                         (wide)summary->largest_cluster, bands_to_python(summary));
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

PyObject *raise_error(const ssjoin_error *error)
{
    PyObject *value = exception_value(error);
    if (value) {
        PyErr_SetObject(exception_type(error->status), value);
        Py_DECREF(value);
    }
    return NULL;
}
