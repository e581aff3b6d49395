/* The library's callbacks as calls of Python functions. A call into the library releases the GIL,
 * and each callback takes it back, on whichever thread it runs. */
#ifndef SSJOIN_PYTHON_CALLBACKS_H
#define SSJOIN_PYTHON_CALLBACKS_H

#include <Python.h>

#include "ssjoin.h"

/* The `user` of the functions below. */
struct callbacks {
    PyObject *listener; /* a _library.Listener */
    PyObject *on_item;
    double next_progress_ms;
    PyThreadState *thread;
    ssjoin_error error;
    /* The first exception of a callback, kept here because it may arise on a library thread. */
    PyObject *type;
    PyObject *value;
    PyObject *traceback;
};

/* Makes a call that reports to `state->error`, without the GIL. False with an exception set: that
 * of a callback, or else the library's. */
#define CALL_LIBRARY(state, call)                                                                  \
    ((state)->thread = PyEval_SaveThread(), callbacks_finish((state), (call)))

bool callbacks_finish(struct callbacks *state, ssjoin_status status);

void on_message(void *user, ssjoin_message_kind kind, const char *text);
int on_progress(void *user, const ssjoin_progress *progress);

/* These call `on_item`. */
void on_device(void *user, const ssjoin_device *device);
int on_rows(void *user, struct ArrowArray *batch);
int on_bytes(void *user, const void *bytes, size_t size);

#endif
