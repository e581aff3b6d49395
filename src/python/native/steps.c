/* What ssjoin_cl.dask needs of a bound query, beyond running it. See ssjoin_steps.h. */
#include "module.h"

#include "base/util.h"
#include "convert.h"
#include "ssjoin_steps.h"

typedef unsigned long long wide;

struct reading {
    struct held_query *held;
    ssjoin_call *call;
};

/* An "O&" converter, which reads the query's tables. */
static int call_from_python(PyObject *capsule, void *target)
{
    struct reading *read = target;
    return query_from_python(capsule, &read->held) &&
           CALL_LIBRARY(&read->held->state, ssjoin_query_call(read->held->query, &read->call,
                                                              &read->held->state.error));
}

/* The query's options, for another answer. */
static ssjoin_options options_for(struct reading read, ssjoin_answer answer)
{
    ssjoin_options options = read.call->options;
    options.answer = answer;
    options.top = 0;
    options.unsorted = false;
    options.order = NULL;
    options.flags &= SSJOIN_LIMIT_EDITS;
    options.threshold = answer == SSJOIN_ANSWER_PAIRS ? options.threshold : "1";
    options.on_batch = NULL;
    options.on_progress = on_progress;
    options.user = &read.held->state;
    return options;
}

static ssjoin_input without_keys(ssjoin_input input)
{
    input.key_count = 0;
    return input;
}

static PyObject *query_as_parts(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct held_query *held = NULL;
    PyObject *positions[2];
    if (!PyArg_ParseTuple(args, "O&SS", query_from_python, &held, &positions[0], &positions[1])) {
        return NULL;
    }
    ssjoin_query_as_parts(held->query, (const void *)PyBytes_AsString(positions[0]),
                          (const void *)PyBytes_AsString(positions[1]));
    return query_keep(held, positions[0]) && query_keep(held, positions[1]) ? Py_NewRef(Py_None)
                                                                            : NULL;
}

static PyObject *query_traits(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct reading read;
    if (!PyArg_ParseTuple(args, "O&", call_from_python, &read)) {
        return NULL;
    }
    const ssjoin_options *options = &read.call->options;
    return Py_BuildValue("NNII", PyBool_FromLong(options->measure == SSJOIN_TFIDF),
                         PyBool_FromLong(options->measure == SSJOIN_COVERS), options->top,
                         read.call->inputs[0].key_count);
}

static PyObject *query_preferred_rows(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct reading read;
    if (!PyArg_ParseTuple(args, "O&", call_from_python, &read)) {
        return NULL;
    }
    return PyBytes_FromStringAndSize((const void *)read.call->preferred_rows,
                                     (Py_ssize_t)(read.call->preferred_count * sizeof(uint64_t)));
}

static PyObject *query_strings(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct reading read;
    int side = 0;
    uint32_t number = 0;
    if (!PyArg_ParseTuple(args, "O&pI", call_from_python, &read, &side, &number)) {
        return NULL;
    }
    const ssjoin_input *input = &read.call->inputs[side];
    const ssjoin_column *column = number ? &input->keys[number - 1] : &input->text;
    static const uint64_t no_offsets[1] = {0};
    const uint64_t *offsets = input->count ? column->offsets : no_offsets;
    return Py_BuildValue(
        "NN",
        PyBytes_FromStringAndSize((const void *)offsets,
                                  (Py_ssize_t)((input->count + 1) * sizeof *offsets)),
        PyBytes_FromStringAndSize(column->bytes, (Py_ssize_t)offsets[input->count]));
}

static PyObject *query_weigh(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct reading read;
    PyObject *frequencies = NULL;
    if (!PyArg_ParseTuple(args, "O&S", call_from_python, &read, &frequencies) ||
        !query_keep(read.held, frequencies)) {
        return NULL;
    }
    read.call->options.frequencies = PyBytes_AsString(frequencies);
    read.call->options.frequencies_size = (size_t)PyBytes_Size(frequencies);
    return Py_NewRef(Py_None);
}

static PyObject *query_match_nothing(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct reading read;
    if (!PyArg_ParseTuple(args, "O&", call_from_python, &read)) {
        return NULL;
    }
    ssjoin_input *input = read.call->inputs;
    PyObject *zeros = PyObject_CallFunction((PyObject *)&PyBytes_Type, "K",
                                            (wide)(input->count + 1) * sizeof(uint64_t));
    const bool ok = zeros && query_keep(read.held, zeros);
    if (ok) {
        input->text = (ssjoin_column){"", (const void *)PyBytes_AsString(zeros), 0};
    }
    Py_XDECREF(zeros);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *query_size_bounds(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct reading read;
    wide size = 0;
    if (!PyArg_ParseTuple(args, "O&K", call_from_python, &read, &size)) {
        return NULL;
    }
    uint64_t smallest = 0;
    uint64_t largest = 0;
    ssjoin_error error;
    if (ssjoin_size_bounds(&read.call->options, size, &smallest, &largest, &error) != SSJOIN_OK) {
        return raise_error(&error);
    }
    return Py_BuildValue("KK", (wide)smallest, (wide)largest);
}

static int on_sizes(void *user, const ssjoin_batch *batch)
{
    return on_bytes(user, batch->right, batch->count * sizeof *batch->right);
}

static PyObject *query_sizes(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct reading read;
    ssjoin_context *context = NULL;
    int side = 0;
    PyObject *on_item = NULL;
    if (!PyArg_ParseTuple(args, "O&O&pO", call_from_python, &read, context_from_python, &context,
                          &side, &on_item)) {
        return NULL;
    }
    struct callbacks *state = &read.held->state;
    const ssjoin_input input = without_keys(read.call->inputs[side]);
    ssjoin_options options = options_for(read, SSJOIN_ANSWER_SIZES);
    options.on_batch = on_sizes;
    state->on_item = on_item;
    const bool ok = CALL_LIBRARY(state, ssjoin_run(context, &input, NULL, &options, &state->error));
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *query_frequencies(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct reading read;
    ssjoin_context *context = NULL;
    int side = 0;
    if (!PyArg_ParseTuple(args, "O&O&p", call_from_python, &read, context_from_python, &context,
                          &side)) {
        return NULL;
    }
    struct callbacks *state = &read.held->state;
    const ssjoin_input input = without_keys(read.call->inputs[side]);
    const ssjoin_options options = options_for(read, SSJOIN_ANSWER_FREQUENCIES);
    if (!CALL_LIBRARY(state, ssjoin_run(context, &input, NULL, &options, &state->error))) {
        return NULL;
    }
    const ssjoin_summary *summary = ssjoin_last_summary(context);
    return PyBytes_FromStringAndSize(summary->frequencies, (Py_ssize_t)summary->frequencies_size);
}

/* Keys and requirements only take matches away, so the steps can do without them. */
static PyObject *query_step(PyObject *Py_UNUSED(module), PyObject *args)
{
    struct reading read;
    ssjoin_context *context = NULL;
    PyObject *text[2];
    int kind = 0;
    wide number = 0;
    uint32_t count = 0;
    PyObject *bytes = NULL;
    PyObject *on_item = NULL;
    if (!PyArg_ParseTuple(args, "O&O&(SS)(iKIS)O", call_from_python, &read, context_from_python,
                          &context, &text[0], &text[1], &kind, &number, &count, &bytes, &on_item)) {
        return NULL;
    }
    const ssjoin_step step = {(ssjoin_step_kind)kind,      number,  count, PyBytes_AsString(bytes),
                              (size_t)PyBytes_Size(bytes), on_bytes};
    const ssjoin_input input = {
        sizeof input, (size_t)PyBytes_Size(text[0]) / sizeof(uint64_t) - 1,
        .text = {PyBytes_AsString(text[1]), (const void *)PyBytes_AsString(text[0]), 0}};
    struct callbacks *state = &read.held->state;
    ssjoin_options options = options_for(read, SSJOIN_ANSWER_PAIRS);
    options.requirement_count = 0;
    state->on_item = on_item;
    return CALL_LIBRARY(state, ssjoin_run_step(context, &step, &input, &options, &state->error))
               ? Py_NewRef(Py_None)
               : NULL;
}

PyMethodDef step_methods[] = {
    {"query_as_parts", query_as_parts, METH_VARARGS, NULL},
    {"query_traits", query_traits, METH_VARARGS, NULL},
    {"query_preferred_rows", query_preferred_rows, METH_VARARGS, NULL},
    {"query_strings", query_strings, METH_VARARGS, NULL},
    {"query_weigh", query_weigh, METH_VARARGS, NULL},
    {"query_match_nothing", query_match_nothing, METH_VARARGS, NULL},
    {"query_size_bounds", query_size_bounds, METH_VARARGS, NULL},
    {"query_sizes", query_sizes, METH_VARARGS, NULL},
    {"query_frequencies", query_frequencies, METH_VARARGS, NULL},
    {"query_step", query_step, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
