/* The OpenCL side: starting it beside the reading, listing its devices, testing them. */
#ifndef CLI_DRIVER_H
#define CLI_DRIVER_H

#include "io/io.h"

#include <pthread.h>
#include <ssjoin.h>

struct driver {
    ssjoin_context_options options;
    pthread_t thread;
    bool starting;
    ssjoin_context *context;
    ssjoin_error error;
    double open_ms;
};

/* Begins to open the devices on another thread. `driver` starts zeroed. */
void driver_start(struct driver *driver, const ssjoin_context_options *options);

/* Waits until they are open. */
bool driver_wait(struct driver *driver, ssjoin_error *error);

void driver_close(struct driver *driver);

bool driver_list_devices(ssjoin_error *error);
bool driver_self_test(struct driver *driver, ssjoin_error *error);

#endif
