/* ssjoin_cl._native: ssjoin.h, call for call. _native.pyi describes it. Every call that reaches a
 * driver releases the GIL, and each callback takes it back, on whichever thread it runs. */
#include "arrow.h"
#include "convert.h"
#include "index.h"

#include "base/util.h"
#include "ssjoin_steps.h"

static const char context_name[] = "ssjoin_context";

/* Taking the GIL can wait on another thread's time slice, so progress is passed on only so often.
 */
static const double progress_interval_ms = 50;

/* What the callbacks of one call share. */
typedef struct callbacks {
    PyObject *on_item;
    PyObject *on_news;
    double next_progress_ms;
    uint32_t requirements;
    /* The first exception of a callback, kept here because it may arise on a library thread. */
    PyObject *type;
    PyObject *value;
    PyObject *traceback;
} callbacks;

/* Calls function(argument), consuming `argument`, and returns non-zero if the call should end. */
static int deliver(callbacks *state, PyObject *function, PyObject *argument)
{
    PyObject *result = argument ? PyObject_CallFunctionObjArgs(function, argument, NULL) : NULL;
    const int failed = !result;
    Py_XDECREF(argument);
    Py_XDECREF(result);
    if (failed && !state->type) {
        PyErr_Fetch(&state->type, &state->value, &state->traceback);
    }
    PyErr_Clear();
    return failed;
}

/* Raises what a callback raised, or else the library's error. Returns whether there was neither. */
static bool succeeded(callbacks *state, ssjoin_status status, const ssjoin_error *error)
{
    if (state->type) {
        PyErr_Restore(state->type, state->value, state->traceback);
        return false;
    }
    if (status != SSJOIN_OK) {
        raise_error(error);
    }
    return status == SSJOIN_OK;
}

static int on_batch(void *user, const ssjoin_batch *batch)
{
    callbacks *state = user;
    const PyGILState_STATE gil = PyGILState_Ensure();
    const int stop = deliver(state, state->on_item, batch_to_python(batch, state->requirements));
    PyGILState_Release(gil);
    return stop;
}

static int on_bytes(void *user, const void *bytes, size_t size)
{
    callbacks *state = user;
    const PyGILState_STATE gil = PyGILState_Ensure();
    const int stop =
        deliver(state, state->on_item, PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size));
    PyGILState_Release(gil);
    return stop;
}

static int on_progress(void *user, const ssjoin_progress *progress)
{
    callbacks *state = user;
    if (now_ms() < state->next_progress_ms) {
        return 0;
    }
    const PyGILState_STATE gil = PyGILState_Ensure();
    const int stop =
        deliver(state, state->on_news, Py_BuildValue("sd", progress->phase, progress->done));
    PyGILState_Release(gil);
    state->next_progress_ms = now_ms() + progress_interval_ms;
    return stop;
}

static void on_device(void *user, const ssjoin_device *device)
{
    callbacks *state = user;
    const PyGILState_STATE gil = PyGILState_Ensure();
    deliver(state, state->on_item, device_to_python(device));
    PyGILState_Release(gil);
}

static void on_message(void *user, ssjoin_message_kind kind, const char *text)
{
    callbacks *state = user;
    const PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *is_warning = PyBool_FromLong(kind == SSJOIN_MESSAGE_WARNING);
    deliver(state, state->on_news, Py_BuildValue("NN", is_warning, text_to_python(text)));
    PyGILState_Release(gil);
}

static PyObject *list_devices(PyObject *Py_UNUSED(module), PyObject *args)
{
    callbacks state = {0};
    if (!PyArg_ParseTuple(args, "OO", &state.on_item, &state.on_news)) {
        return NULL;
    }
    ssjoin_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const ssjoin_status status = ssjoin_list_devices(on_device, on_message, &state, &error);
    PyEval_RestoreThread(thread);
    return succeeded(&state, status, &error) ? Py_NewRef(Py_None) : NULL;
}

/* A context is never closed: the package reuses it until the process ends, and by then the driver
 * may be unloading, or the process may be a forked child in which the driver would hang. */
static PyObject *open_context(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *devices = NULL;
    PyObject *listener = NULL;
    int all = 0;
    int portable = 0;
    if (!PyArg_ParseTuple(args, "SppO", &devices, &all, &portable, &listener)) {
        return NULL;
    }
    callbacks *state = PyMem_Calloc(1, sizeof *state);
    if (!state) {
        return PyErr_NoMemory();
    }
    state->on_news = listener;
    const ssjoin_context_options options = {
        .struct_size = sizeof options,
        .devices = (const void *)PyBytes_AsString(devices),
        .device_count = (uint32_t)((size_t)PyBytes_Size(devices) / sizeof *options.devices),
        .all_devices = all,
        .portable = portable,
        .on_message = on_message,
        .user = state};
    ssjoin_context *context = NULL;
    ssjoin_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const ssjoin_status status = ssjoin_open(&options, &context, &error);
    PyEval_RestoreThread(thread);
    PyObject *capsule =
        succeeded(state, status, &error) ? PyCapsule_New(context, context_name, NULL) : NULL;
    if (!capsule) {
        ssjoin_close(context);
        PyMem_Free(state);
        return NULL;
    }
    Py_INCREF(listener);
    return capsule;
}

static PyObject *check_options(PyObject *Py_UNUSED(module), PyObject *args)
{
    held_options held;
    uint32_t inputs = 0;
    if (!PyArg_ParseTuple(args, "O&I", options_from_python, &held, &inputs)) {
        return NULL;
    }
    ssjoin_error error;
    if (ssjoin_check_options(&held.options, inputs, &error) != SSJOIN_OK) {
        return raise_error(&error);
    }
    return Py_NewRef(Py_None);
}

static PyObject *size_bounds(PyObject *Py_UNUSED(module), PyObject *args)
{
    held_options held;
    unsigned long long size = 0;
    if (!PyArg_ParseTuple(args, "O&K", options_from_python, &held, &size)) {
        return NULL;
    }
    uint64_t smallest = 0;
    uint64_t largest = 0;
    ssjoin_error error;
    if (ssjoin_size_bounds(&held.options, size, &smallest, &largest, &error) != SSJOIN_OK) {
        return raise_error(&error);
    }
    return Py_BuildValue("KK", (unsigned long long)smallest, (unsigned long long)largest);
}

typedef enum verb {
    JOIN,
    SEARCH,
    ADD,
    STEP
} verb;

/* The arguments of the calls that run on a context. */
typedef struct call {
    verb verb;
    ssjoin_context *context;
    ssjoin_index *index;
    ssjoin_step step;
    arrow_input left;
    arrow_input right;
    held_options held;
    callbacks state;
} call;

static PyObject *make_call(call *c)
{
    ssjoin_options *options = &c->held.options;
    options->on_batch = c->state.on_item == Py_None ? NULL : on_batch;
    options->on_progress = on_progress;
    options->user = &c->state;
    c->state.requirements = options->requirement_count;
    const ssjoin_input *left = &c->left.input;
    const ssjoin_input *right = c->right.columns ? &c->right.input : NULL;
    ssjoin_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const ssjoin_status status =
        c->verb == JOIN     ? ssjoin_run(c->context, left, right, options, &error)
        : c->verb == STEP   ? ssjoin_run_step(c->context, &c->step, left, options, &error)
        : c->verb == SEARCH ? ssjoin_index_search(c->context, c->index, left, options, &error)
                            : ssjoin_index_add(c->context, c->index, left, NULL, options, &error);
    PyEval_RestoreThread(thread);
    return succeeded(&c->state, status, &error) ? summary_to_python(ssjoin_last_summary(c->context))
                                                : NULL;
}

static bool read_step(ssjoin_step *step, PyObject *tuple)
{
    int kind = 0;
    unsigned long long number = 0;
    unsigned count = 0;
    PyObject *bytes = NULL;
    if (!PyArg_ParseTuple(tuple, "iKIS", &kind, &number, &count, &bytes)) {
        return false;
    }
    *step = (ssjoin_step){(ssjoin_step_kind)kind,      number,  count, PyBytes_AsString(bytes),
                          (size_t)PyBytes_Size(bytes), on_bytes};
    return true;
}

static bool read_inputs(call *c, PyObject *left, PyObject *right)
{
    uint32_t values = c->held.options.requirement_count;
    if (c->verb == JOIN) {
        return arrow_input_init(&c->left, left, values) &&
               (right == Py_None || arrow_input_init(&c->right, right, values));
    }
    if (c->verb == STEP) {
        return read_step(&c->step, right) && arrow_input_init(&c->left, left, 0);
    }
    c->index = index_from_python(right);
    if (c->index && c->verb == ADD) {
        values = ssjoin_index_describe(c->index)->layout->values.count;
    }
    return c->index && arrow_input_init(&c->left, left, values);
}

static PyObject *run_verb(verb which, PyObject *args)
{
    PyObject *capsule = NULL;
    PyObject *left = NULL;
    PyObject *right = NULL;
    call c = {.verb = which};
    if (!PyArg_ParseTuple(args, "OOOO&OO", &right, &capsule, &left, options_from_python, &c.held,
                          &c.state.on_item, &c.state.on_news)) {
        return NULL;
    }
    c.context = PyCapsule_GetPointer(capsule, context_name);
    PyObject *summary = c.context && read_inputs(&c, left, right) ? make_call(&c) : NULL;
    arrow_input_free(&c.left);
    arrow_input_free(&c.right);
    return summary;
}

static PyObject *run(PyObject *Py_UNUSED(module), PyObject *args)
{
    return run_verb(JOIN, args);
}

static PyObject *index_search(PyObject *Py_UNUSED(module), PyObject *args)
{
    return run_verb(SEARCH, args);
}

static PyObject *index_add(PyObject *Py_UNUSED(module), PyObject *args)
{
    return run_verb(ADD, args);
}

static PyObject *run_step(PyObject *Py_UNUSED(module), PyObject *args)
{
    return run_verb(STEP, args);
}

static PyMethodDef methods[] = {
    {"list_devices", list_devices, METH_VARARGS, NULL},
    {"open_context", open_context, METH_VARARGS, NULL},
    {"check_options", check_options, METH_VARARGS, NULL},
    {"size_bounds", size_bounds, METH_VARARGS, NULL},
    {"run", run, METH_VARARGS, NULL},
    {"run_step", run_step, METH_VARARGS, NULL},
    {"index_search", index_search, METH_VARARGS, NULL},
    {"index_add", index_add, METH_VARARGS, NULL},
    {"index_new", index_new, METH_VARARGS, NULL},
    {"index_load", index_load, METH_VARARGS, NULL},
    {"index_save", index_save, METH_VARARGS, NULL},
    {"index_describe", index_describe, METH_O, NULL},
    {"index_take", index_take, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ssjoin_cl._native",
                                 .m_methods = methods};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    return PyModuleDef_Init(&definition);
}
