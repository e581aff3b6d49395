#include "duckdb/contexts.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "duckdb/call.h"

/* It is never closed at exit, by when the driver may be unloading. */
static _Atomic(struct lent_context *) idle;

static void discard(struct lent_context *lent)
{
    if (lent)
        ssjoin_close(lent->context);
    free(lent);
}

struct lent_context *context_borrow(const ssjoin_context_options *options, ssjoin_error *error)
{
    size_t size = options->device_count * sizeof *options->devices;
    struct lent_context *lent = atomic_exchange(&idle, NULL);
    if (lent && lent->options.all_devices == options->all_devices &&
        lent->options.portable == options->portable &&
        lent->options.device_count == options->device_count &&
        memcmp(lent->devices, options->devices, size) == 0)
        return lent;
    discard(lent);
    lent = malloc(sizeof *lent + size);
    if (!lent) {
        error_no_memory(error);
        return NULL;
    }
    lent->options = *options;
    lent->options.devices = memcpy(lent->devices, options->devices, size);
    lent->options.on_message = print_warning;
    if (ssjoin_open(&lent->options, &lent->context, error) == SSJOIN_OK)
        return lent;
    free(lent);
    return NULL;
}

void context_return(struct lent_context *lent)
{
    if (lent)
        discard(atomic_exchange(&idle, lent));
}
