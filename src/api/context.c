/* The public functions that concern devices and contexts. */
#include "api/context.h"

#include <stdlib.h>

#include "api/known_answer.h"
#include "api/request.h"
#include "platform/process.h"

const char *ssjoin_version(void)
{
    return SSJOIN_VERSION;
}

ssjoin_status ssjoin_list_devices(ssjoin_device_fn *on_device, ssjoin_message_fn *on_message,
                                  void *user, ssjoin_error *error)
{
    static const char *const types[] = {
        [DEVICE_OTHER] = "other", [DEVICE_CPU] = "cpu", [DEVICE_GPU] = "gpu"};
    ssjoin_error outcome = {0};
    struct device_list list;
    if (!devices_find(&list, &outcome))
        return conclude(&outcome, error);
    for (u32 i = 0; on_device && i < list.count; i++) {
        const struct limits *limits = &list.devices[i].limits;
        on_device(user, &(ssjoin_device){i, i == list.best, limits->name, types[limits->type],
                                         limits->vendor, limits->platform, limits->driver,
                                         limits->compute_units, limits->global_memory});
    }
    const char *advice = missing_icd_advice(&list);
    if (advice)
        message(&(struct messenger){on_message, user}, SSJOIN_MESSAGE_WARNING, "%s", advice);
    free(list.devices);
    return SSJOIN_OK;
}

static bool refuse_device(const struct device_list *list, u32 index, ssjoin_error *error)
{
    struct text names = {0};
    for (u32 i = 0; i < list->count; i++)
        text_format(&names, "\n  %u: %s", i, list->devices[i].limits.name);
    error_set(error, SSJOIN_ERROR_ARGUMENT, "there is no device %u. The devices are:%s", index,
              names.failed ? " (out of memory)" : names.bytes);
    free(names.bytes);
    return false;
}

static bool check_choice(const ssjoin_context_options *options, const struct device_list *list,
                         ssjoin_error *error)
{
    if (options->all_devices || options->device_count == 0)
        return true;
    if (!options->devices)
        return error_set(error, SSJOIN_ERROR_ARGUMENT, "device_count is set but devices is NULL");
    for (u32 i = 0; i < options->device_count; i++) {
        if (options->devices[i] >= list->count)
            return refuse_device(list, options->devices[i], error);
        for (u32 j = 0; j < i; j++)
            if (options->devices[j] == options->devices[i])
                return error_set(error, SSJOIN_ERROR_ARGUMENT, "device %u is named twice",
                                 options->devices[i]);
    }
    return true;
}

static bool add_device(ssjoin_context *context, const struct found_device *found,
                       const struct device_settings *settings, ssjoin_error *error)
{
    struct device *device = device_open(found, settings, error);
    if (!device)
        return false;
    u32 i = context->count++;
    for (; i > 0 && device_rank(&context->devices[i - 1]->limits) < device_rank(&device->limits);
         i--)
        context->devices[i] = context->devices[i - 1];
    context->devices[i] = device;
    return true;
}

/* Tries the devices from the best down. If none works, the error is the best one's. */
static bool add_default_device(ssjoin_context *context, struct device_list *list,
                               const struct device_settings *settings, ssjoin_error *error)
{
    ssjoin_error first = {0};
    const struct limits *best = &list->devices[list->best].limits;
    for (u32 i = 0; i < list->count && !best->unfit; i++) {
        const struct limits *other = &list->devices[i].limits;
        if (other->unfit && device_rank(other) >= device_rank(best))
            message(&context->messenger, SSJOIN_MESSAGE_WARNING,
                    "using %s instead of another device: %s %s", best->name, other->name,
                    other->unfit);
    }
    for (u32 i = list->best;;) {
        ssjoin_error failure = {0};
        if (add_device(context, &list->devices[i], settings, &failure))
            return true;
        error_copy(&first, &failure);
        list->devices[i].limits.unfit = "has failed";
        i = best_device(list);
        if (list->devices[i].limits.unfit)
            return error_copy(error, &first);
        message(&context->messenger, SSJOIN_MESSAGE_WARNING,
                "using %s instead of another device: %.*s", list->devices[i].limits.name,
                (int)strcspn(failure.message, "\n"), failure.message);
    }
}

static bool open_devices(ssjoin_context *context, const ssjoin_context_options *options,
                         ssjoin_error *error)
{
    struct device_settings settings = {.portable = options->portable,
                                       .cache_dir = options->cache_dir,
                                       .messenger = context->messenger,
                                       .prove = prove_program};
    struct device_list list;
    if (!overrides_parse(getenv("SSJOIN_CL_TUNE"), &settings.overrides, error) ||
        !devices_find(&list, error))
        return false;
    context->devices = calloc(list.count, sizeof(struct device *));
    bool ok = context->devices ? check_choice(options, &list, error) : error_no_memory(error);
    u32 count = options->all_devices ? list.count : options->device_count;
    for (u32 i = 0; ok && context->devices && i < count; i++)
        ok = add_device(context, &list.devices[options->all_devices ? i : options->devices[i]],
                        &settings, error);
    if (ok && context->devices && count == 0)
        ok = add_default_device(context, &list, &settings, error);
    free(list.devices);
    return ok;
}

static void destroy(ssjoin_context *context)
{
    for (u32 i = 0; i < context->count; i++)
        device_close(context->devices[i]);
    report_clear(&context->report);
    free(context->devices);
    free(context);
}

ssjoin_status ssjoin_open(const ssjoin_context_options *options, ssjoin_context **context,
                          ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    ssjoin_context_options chosen;
    ssjoin_context *opened = NULL;
    if (!context) {
        error_set(&outcome, SSJOIN_ERROR_ARGUMENT, "ssjoin_open needs a place for the context");
        return conclude(&outcome, error);
    }
    if (read_sized_struct(&chosen, sizeof chosen, END_OF(ssjoin_context_options, user), options,
                          "ssjoin_context_options", &outcome)) {
        opened = calloc(1, sizeof *opened);
        if (!opened)
            error_no_memory(&outcome);
    }
    if (opened) {
        opened->messenger = (struct messenger){chosen.on_message, chosen.user};
        opened->process = process_id();
        if (!open_devices(opened, &chosen, &outcome)) {
            destroy(opened);
            opened = NULL;
        }
    }
    *context = opened;
    return conclude(&outcome, error);
}

void ssjoin_close(ssjoin_context *context)
{
    /* After a fork the driver's threads are gone, and any call to it could hang. */
    if (context && context->process == process_id())
        destroy(context);
}

static bool is_usable(const ssjoin_context *context, ssjoin_error *error)
{
    if (context && context->process == process_id())
        return true;
    error_set(error, SSJOIN_ERROR_ARGUMENT, "%s",
              context ? "a context cannot be used after fork()" : "there is no context");
    return false;
}

ssjoin_status ssjoin_self_test(ssjoin_context *context, ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    if (is_usable(context, &outcome))
        for (u32 i = 0; i < context->count; i++)
            self_test(context->devices[i], &context->messenger, &outcome);
    return conclude(&outcome, error);
}

ssjoin_status ssjoin_run(ssjoin_context *context, const ssjoin_input *left,
                         const ssjoin_input *right, const ssjoin_options *options,
                         ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    if (is_usable(context, &outcome))
        run_join(context->devices, context->count, left, right, options, &context->report,
                 &outcome);
    return conclude(&outcome, error);
}

ssjoin_status context_run(ssjoin_context *context, job_fn *job, const void *arguments,
                          ssjoin_error *error)
{
    ssjoin_error outcome = {0};
    if (is_usable(context, &outcome))
        run_job(context->devices, context->count, job, arguments, &context->report, &outcome);
    return conclude(&outcome, error);
}

const ssjoin_summary *ssjoin_last_summary(const ssjoin_context *context)
{
    return context && context->report.valid ? &context->report.summary : NULL;
}
