#include "driver.h"

#include "console.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

/* Drivers run a compiler on this thread, and the default stack can be as small as 2 MiB. */
#define STACK_SIZE (16 * MIB)

static void *open_devices(void *user)
{
    struct driver *driver = user;
    double start = now_ms();
    /* PoCL's LLVM replaces the thread's signal stack, which AddressSanitizer frees at its end. */
    stack_t signal_stack;
    sigaltstack(NULL, &signal_stack);
    ssjoin_open(&driver->options, &driver->context, &driver->error);
    sigaltstack(&signal_stack, NULL);
    driver->open_ms = now_ms() - start;
    return NULL;
}

void driver_start(struct driver *driver, const ssjoin_context_options *options)
{
    driver->options = *options;
    driver->options.on_message = console_message;
    pthread_attr_t attributes;
    /* Oclgrind 21.10's check for uninitialised values crashes if a second thread joins in. */
    if (!getenv("OCLGRIND_UNINITIALIZED") && pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, STACK_SIZE);
        driver->starting = pthread_create(&driver->thread, &attributes, open_devices, driver) == 0;
        pthread_attr_destroy(&attributes);
    }
    if (!driver->starting)
        open_devices(driver);
}

static void finish_starting(struct driver *driver)
{
    if (driver->starting)
        pthread_join(driver->thread, NULL);
    driver->starting = false;
}

bool driver_wait(struct driver *driver, ssjoin_error *error)
{
    finish_starting(driver);
    return driver->context || error_copy(error, &driver->error);
}

void driver_close(struct driver *driver)
{
    finish_starting(driver);
    ssjoin_close(driver->context);
    driver->context = NULL;
}

static void print_device(void *user, const ssjoin_device *device)
{
    (void)user;
    printf("%" PRIu32 ": %s (%s, %" PRIu32 " compute unit%s, %.1f GiB; %s, driver %s)%s\n",
           device->index, device->name, device->type, device->compute_units,
           io_plural(device->compute_units), (double)device->memory / (double)GIB, device->platform,
           device->driver, device->is_default ? " [default]" : "");
}

bool driver_list_devices(ssjoin_error *error)
{
    return ssjoin_list_devices(print_device, console_message, NULL, error) == SSJOIN_OK;
}

bool driver_self_test(struct driver *driver, ssjoin_error *error)
{
    return driver_wait(driver, error) && ssjoin_self_test(driver->context, error) == SSJOIN_OK;
}
