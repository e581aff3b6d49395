/* Launches kernels, keeps each launch short, and times those that are asked for. */
#include "device/driver.h"

#define MAX_SLICE_GROWTH 64.0

void collect_timings(struct device *device)
{
    struct driver *driver = device->driver;
    for (u32 i = 0; i < driver->timed_count; i++) {
        cl_event event = driver->timed[i].event;
        cl_ulong start;
        cl_ulong end;
        if (!clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                                     NULL) &&
            !clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL))
            device->kernel_ms[driver->timed[i].kernel] += (double)(end - start) / 1e6;
        clReleaseEvent(event);
    }
    driver->timed_count = 0;
}

void device_finish(struct device *device)
{
    if (device_ok(device) && cl_check(device, clFinish(device->driver->queue), "clFinish"))
        collect_timings(device);
}

u32 device_width(const struct device *device)
{
    return (u32)get_grid_config(&device->limits, device->tuning.group, device->max_items).global;
}

static void set_value(struct device *device, enum kernel kernel, size_t index, size_t size,
                      const void *value)
{
    if (device_ok(device))
        cl_check(device,
                 clSetKernelArg(device->driver->kernels[kernel], (cl_uint)index, size, value),
                 kernel_names[kernel]);
}

/* Sets the kernel's LOCATIONS, and the arguments from `first` on. */
static void set_arguments(struct device *device, enum kernel kernel, size_t first,
                          const struct argument *arguments, size_t count)
{
    struct locations locations = {{0}};
    u64 *place = locations.at;
    for (size_t i = 0; i < count && device_ok(device); i++) {
        if (arguments[i].size) {
            set_value(device, kernel, first + i, arguments[i].size, arguments[i].value);
            continue;
        }
        /* Not all drivers take a null buffer, so one that is always there stands in. */
        const struct buffer *buffer = arguments[i].value ? arguments[i].value : device->fold_table;
        *place++ = buffer->offset;
        set_value(device, kernel, first + i, sizeof(cl_mem), &buffer->memory);
    }
    set_value(device, kernel, 0, sizeof locations, &locations);
}

static void enqueue(struct device *device, enum kernel kernel, u64 items)
{
    struct driver *driver = device->driver;
    if (driver->timed_count == TIMED_LAUNCHES)
        device_finish(device);
    if (!device_ok(device))
        return;
    struct grid grid =
        get_grid_config(&device->limits, device->tuning.group, min64(items, device->max_items));
    bool timed = kernel == KERNEL_verify || device->overrides.profile;
    cl_event *event = timed ? &driver->timed[driver->timed_count].event : NULL;
    cl_int code = clEnqueueNDRangeKernel(driver->queue, driver->kernels[kernel], 1, NULL,
                                         &grid.global, &grid.local, 0, NULL, event);
    if (cl_check(device, code, kernel_names[kernel]) && timed)
        driver->timed[driver->timed_count++].kernel = kernel;
}

void launch(struct device *device, enum kernel kernel, u64 items, const struct argument *arguments,
            size_t count)
{
    set_arguments(device, kernel, 1, arguments, count);
    enqueue(device, kernel, items);
}

/* Few enough items for the slowest device that has this many compute units. */
static u64 first_slice(const struct device *device)
{
    if (device->overrides.slice)
        return device->overrides.slice;
    return (u64)device_width(device) * (device->tuning.group == 1 ? 256 : 16);
}

void launch_range(struct device *device, enum kernel kernel, u64 first, u64 last, u64 weight,
                  const struct argument *arguments, size_t count)
{
    if (first < last)
        set_arguments(device, kernel, 3, arguments, count);
    u64 slice = divide_up(first_slice(device), weight);
    /* The items so far say little about the next, if those may be heavy. */
    u64 most = weight > 1 ? 4 * slice : UINT32_MAX;
    while (first < last && device_ok(device)) {
        /* A small rest is not worth a wait of its own. */
        u64 end = last - first <= 2 * slice ? last : first + slice;
        double start = now_ms();
        set_value(device, kernel, 1, sizeof(u32), &(u32){(u32)first});
        set_value(device, kernel, 2, sizeof(u32), &(u32){(u32)end});
        enqueue(device, kernel, end - first);
        first = end;
        if (first == last)
            break;
        device_finish(device);
        if (device->poll)
            device->poll(device->poll_user);
        double growth = LAUNCH_TARGET_MS / (now_ms() - start + LAUNCH_TARGET_MS / MAX_SLICE_GROWTH);
        if (!device->overrides.slice)
            slice = clamp64((u64)((double)slice * growth), min64(device_width(device), most), most);
    }
}
