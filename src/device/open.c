/* Opens and closes a device. */
#include <stdatomic.h>
#include <stdlib.h>

#include "device/cache.h"
#include "device/driver.h"
#include "device/embedded.h"

static void connect_to(struct device *device, const struct found_device *found)
{
    struct driver *driver = device->driver;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)found->platform, 0};
    cl_int code;
    driver->id = found->id;
    driver->on_host = found->limits.type == DEVICE_CPU;
    if (found->limits.unfit) {
        error_set(&device->error, SSJOIN_ERROR_DEVICE, "%s %s", found->limits.name,
                  found->limits.unfit);
        return;
    }
    driver->context = clCreateContext(properties, 1, &driver->id, NULL, NULL, &code);
    if (!cl_check(device, code, "clCreateContext"))
        return;
    driver->queue =
        clCreateCommandQueue(driver->context, driver->id,
                             device->overrides.profile ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    if (!cl_check(device, code, "clCreateCommandQueue"))
        return;
    size_t size = fold_table_words * sizeof *fold_table;
    driver->fold_table.memory =
        clCreateBuffer(driver->context, CL_MEM_READ_ONLY, size, NULL, &code);
    /* With CL_MEM_COPY_HOST_PTR, NVIDIA's driver would stall the first join's upload to do this. */
    if (cl_check(device, code, "clCreateBuffer"))
        cl_check(device,
                 clEnqueueWriteBuffer(driver->queue, driver->fold_table.memory, CL_TRUE, 0, size,
                                      fold_table, 0, NULL,
                                      command_next(device, "clEnqueueWriteBuffer", KERNEL_COUNT)),
                 "clEnqueueWriteBuffer");
    device->fold_table = &driver->fold_table;
}

struct device *device_open(const struct found_device *found, const struct device_settings *settings,
                           ssjoin_error *error)
{
    struct device *device = calloc(1, sizeof *device);
    if (device)
        device->driver = calloc(1, sizeof *device->driver);
    if (!device || !device->driver) {
        device_close(device);
        error_no_memory(error);
        return NULL;
    }
    static _Atomic u64 opened;
    device->serial = ++opened;
    device->limits = found->limits;
    device->overrides = settings->overrides;
    overrides_apply(&device->overrides, &device->limits);
    device->driver->cache_dir = cache_directory(settings->cache_dir);
    device->driver->prove = settings->prove;
    device->messenger = settings->messenger;
    connect_to(device, found);
    staging_open(device);
    programs_open(device, settings->portable);
    arena_open(device);
    device_finish(device);
    /* Started last, the threads are still awake for a join that follows at once. Oclgrind 21.10
     * crashes when a second one uses its queue. */
    device->pool = pool_create(found->limits.simulator ? 1 : POOL_MAX_THREADS);
    if (!device->pool)
        error_no_memory(&device->error);
    if (device_ok(device))
        return device;
    error_copy(error, &device->error);
    device_close(device);
    return NULL;
}

void device_close(struct device *device)
{
    if (!device)
        return;
    struct driver *driver = device->driver;
    if (driver) {
        if (driver->queue) {
            arena_close(device);
            staging_close(device);
            clReleaseCommandQueue(driver->queue);
        }
        programs_release(device);
        if (driver->fold_table.memory)
            clReleaseMemObject(driver->fold_table.memory);
        if (driver->context)
            clReleaseContext(driver->context);
        free(driver->cache_dir);
        free(driver);
    }
    pool_destroy(device->pool);
    free(device);
}
