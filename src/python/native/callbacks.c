#include "callbacks.h"

#include "base/util.h"
#include "convert.h"

/* Taking the GIL can wait on another thread's time slice, so progress is passed on only so often.
 */
static const double progress_interval_ms = 50;

bool callbacks_finish(struct callbacks *state, ssjoin_status status)
{
    PyEval_RestoreThread(state->thread);
    if (state->type) {
        PyErr_Restore(state->type, state->value, state->traceback);
        state->type = NULL;
        return false;
    }
    if (status != SSJOIN_OK) {
        raise_error(&state->error);
    }
    return status == SSJOIN_OK;
}

/* Consumes what a Python function returned, and returns non-zero if the library should stop. */
static int conclude(struct callbacks *state, PyGILState_STATE gil, PyObject *result)
{
    const int failed = !result;
    Py_XDECREF(result);
    if (failed && !state->type) {
        PyErr_Fetch(&state->type, &state->value, &state->traceback);
    }
    PyErr_Clear();
    PyGILState_Release(gil);
    return failed;
}

void on_message(void *user, ssjoin_message_kind kind, const char *text)
{
    struct callbacks *state = user;
    const PyGILState_STATE gil = PyGILState_Ensure();
    conclude(
        state, gil,
        kind == SSJOIN_MESSAGE_WARNING
            ? PyObject_CallMethod(state->listener, "warn", "N", text_to_python(text))
            : PyObject_CallMethod(state->listener, "advance", "Nd", text_to_python(text), 0.0));
}

int on_progress(void *user, const ssjoin_progress *progress)
{
    struct callbacks *state = user;
    if (now_ms() < state->next_progress_ms) {
        return 0;
    }
    const PyGILState_STATE gil = PyGILState_Ensure();
    const int stop = conclude(
        state, gil,
        PyObject_CallMethod(state->listener, "advance", "sd", progress->phase, progress->done));
    state->next_progress_ms = now_ms() + progress_interval_ms;
    return stop;
}

void on_device(void *user, const ssjoin_device *device)
{
    struct callbacks *state = user;
    const PyGILState_STATE gil = PyGILState_Ensure();
    conclude(state, gil,
             PyObject_CallFunction(state->on_item, "INNNNNIKN", device->index,
                                   text_to_python(device->name), text_to_python(device->type),
                                   text_to_python(device->vendor), text_to_python(device->platform),
                                   text_to_python(device->driver), device->compute_units,
                                   (unsigned long long)device->memory,
                                   PyBool_FromLong(device->is_default)));
}

int on_rows(void *user, struct ArrowArray *batch)
{
    struct callbacks *state = user;
    const PyGILState_STATE gil = PyGILState_Ensure();
    return conclude(state, gil, PyObject_CallFunction(state->on_item, "N", array_to_python(batch)));
}

int on_bytes(void *user, const void *bytes, size_t size)
{
    struct callbacks *state = user;
    const PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *copy = PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size);
    return conclude(state, gil, PyObject_CallFunction(state->on_item, "N", copy));
}
