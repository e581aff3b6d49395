/* The OpenCL side: starting it beside the reading, listing its devices, testing them. */
#ifndef CLI_OPENER_H
#define CLI_OPENER_H

#include "io/io.h"
#include "platform/thread.h"

#include <ssjoin.h>

struct opener {
    ssjoin_context_options options;
    struct thread thread;
    bool has_thread;
    ssjoin_context *context;
    ssjoin_error error;
    double open_ms;
};

/* Begins to open the devices on another thread. `opener` starts zeroed. */
void opener_start(struct opener *opener, const ssjoin_context_options *options);

/* Waits until they are open. */
bool opener_wait(struct opener *opener, ssjoin_error *error);

/* Closes the open devices in the background, for a run that has other work left. */
void opener_start_closing(struct opener *opener);

void opener_close(struct opener *opener);

bool opener_print_devices(ssjoin_error *error);
bool opener_self_test(struct opener *opener, ssjoin_error *error);

#endif
