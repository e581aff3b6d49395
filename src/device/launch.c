/* Hands a kernel its arguments, and keeps each launch short. */
#include "device/launch.h"

#include "device/driver.h"
#include "device/embedded.h"

#define MAX_SLICE_GROWTH 64.0

_Static_assert(sizeof(struct buffer *) == sizeof(u64),
               "an array's offset takes its pointer's place");

u32 device_width(const struct device *device)
{
    return resident_items(&device->limits, device->tuning.group);
}

static void set_argument(struct device *device, enum kernel kernel, u32 index, size_t size,
                         const void *value)
{
    if (device_ok(device))
        cl_check(device, clSetKernelArg(device->driver->kernels[kernel], index, size, value),
                 kernel_infos[kernel].name);
}

/* Copies the arguments to `block` with each array's offset in its place, and sets the buffers. */
static void set_arrays(struct device *device, enum kernel kernel, const void *arguments,
                       u64 block[ARGUMENT_WORDS])
{
    const struct kernel_info *info = &kernel_infos[kernel];
    bool dispatched = device->tuning.dispatch;
    u32 count = dispatched ? program_infos[info->program].most_arrays : info->array_count;
    program_require(device, info->program);
    memcpy(block, arguments, info->size);
    for (u32 i = 0; i < count && device_ok(device); i++) {
        struct buffer *buffer = NULL;
        if (i < info->array_count) {
            const struct array_info *array = &info->arrays[i];
            memcpy(&buffer, &block[array->offset / sizeof(u64)], sizeof(u64));
            block[array->offset / sizeof(u64)] = buffer ? buffer->offset : NO_ARRAY;
            if (!buffer && !array->optional)
                error_set(&device->error, SSJOIN_ERROR_DEVICE, "kernel %s was not given its %s",
                          info->name, array->name);
        }
        /* Not all drivers take a null buffer. The kernel sees NO_ARRAY, and never this one. */
        set_argument(device, kernel, 1 + i, sizeof(cl_mem),
                     &(buffer ? buffer : device->fold_table)->memory);
    }
    if (dispatched)
        set_argument(device, kernel, 1 + count, sizeof(u32), &info->which);
}

static void enqueue(struct device *device, enum kernel kernel, u64 items,
                    const u64 block[ARGUMENT_WORDS])
{
    const struct kernel_info *info = &kernel_infos[kernel];
    set_argument(device, kernel, 0,
                 device->tuning.dispatch ? ARGUMENT_WORDS * sizeof(u64) : info->size, block);
    cl_event *event = device_ok(device) ? command_next(device, info->name, kernel) : NULL;
    if (!device_ok(device))
        return;
    struct grid grid = get_grid_config(&device->limits, device->tuning.group, items);
    cl_int code = clEnqueueNDRangeKernel(device->driver->queue, device->driver->kernels[kernel], 1,
                                         NULL, &grid.global, &grid.local, 0, NULL, event);
    if (!cl_check(device, code, info->name))
        return;
    device->launched[kernel] = true;
    command_glance(device, *event, info->name);
}

void launch_once(struct device *device, enum kernel kernel, u64 items, const void *arguments)
{
    u64 block[ARGUMENT_WORDS] = {0};
    set_arrays(device, kernel, arguments, block);
    enqueue(device, kernel, items, block);
}

struct slicer slicer_start(u32 width, u32 group, u64 weight)
{
    u64 slice = divide_up((u64)width * (group == 1 ? 256 : 64), weight);
    /* The items so far say little about the next, if those may be heavy. */
    u64 most = weight > 1 ? 4 * slice : UINT32_MAX;
    return (struct slicer){slice, min64(width, most), most};
}

u64 slicer_take(const struct slicer *slicer, u64 left)
{
    /* A small rest is not worth a wait of its own. */
    return left <= 2 * slicer->slice ? left : slicer->slice;
}

void slicer_adapt(struct slicer *slicer, double ms)
{
    double growth = LAUNCH_TARGET_MS / (ms + LAUNCH_TARGET_MS / MAX_SLICE_GROWTH);
    slicer->slice = clamp64((u64)((double)slicer->slice * growth), slicer->least, slicer->most);
}

void launch_range(struct device *device, enum kernel kernel, u64 first, u64 last, u64 weight,
                  const void *arguments)
{
    u64 block[ARGUMENT_WORDS] = {0};
    if (first < last)
        set_arrays(device, kernel, arguments, block);
    struct slicer slicer = slicer_start(device_width(device), device->tuning.group, weight);
    if (device->overrides.slice)
        slicer.slice = slicer.least = slicer.most = divide_up(device->overrides.slice, weight);
    while (first < last && device_ok(device)) {
        u64 end = first + slicer_take(&slicer, last - first);
        double start = now_ms();
        memcpy(block, (u32[]){(u32)first, (u32)end}, 2 * sizeof(u32));
        enqueue(device, kernel, end - first, block);
        first = end;
        if (first == last)
            break;
        device_finish(device);
        device_progress(device, device->meter.done);
        slicer_adapt(&slicer, now_ms() - start);
    }
}
