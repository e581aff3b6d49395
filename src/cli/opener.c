#include "opener.h"

#include "console.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void *open_devices(void *user)
{
    struct opener *opener = user;
    double start = now_ms();
    ssjoin_open(&opener->options, &opener->context, &opener->error);
    opener->open_ms = now_ms() - start;
    return NULL;
}

void opener_start(struct opener *opener, const ssjoin_context_options *options)
{
    opener->options = *options;
    opener->options.on_message = console_message;
    /* Oclgrind 21.10's check for uninitialised values crashes if a second thread joins in. */
    opener->has_thread =
        !getenv("OCLGRIND_UNINITIALIZED") && thread_start(&opener->thread, open_devices, opener);
    if (!opener->has_thread)
        open_devices(opener);
}

static void await_thread(struct opener *opener)
{
    if (opener->has_thread)
        thread_join(&opener->thread);
    opener->has_thread = false;
}

bool opener_wait(struct opener *opener, ssjoin_error *error)
{
    await_thread(opener);
    return opener->context || error_copy(error, &opener->error);
}

static void *close_devices(void *context)
{
    ssjoin_close(context);
    return NULL;
}

void opener_start_closing(struct opener *opener)
{
    opener->has_thread = thread_start(&opener->thread, close_devices, opener->context);
    if (opener->has_thread)
        opener->context = NULL;
}

void opener_close(struct opener *opener)
{
    await_thread(opener);
    ssjoin_close(opener->context);
    opener->context = NULL;
}

static void print_device(void *user, const ssjoin_device *device)
{
    (void)user;
    printf("%" PRIu32 ": %s (%s, %" PRIu32 " compute unit%s, %.1f GiB; %s, driver %s)%s\n",
           device->index, device->name, device->type, device->compute_units,
           io_plural(device->compute_units), (double)device->memory / (double)GIB, device->platform,
           device->driver, device->is_default ? " [default]" : "");
}

bool opener_print_devices(ssjoin_error *error)
{
    return ssjoin_list_devices(print_device, console_message, NULL, error) == SSJOIN_OK;
}

bool opener_self_test(struct opener *opener, ssjoin_error *error)
{
    return opener_wait(opener, error) && ssjoin_self_test(opener->context, error) == SSJOIN_OK;
}
