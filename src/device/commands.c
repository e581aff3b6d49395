/* Every command has an event, and no result is used before all earlier events were checked. ROCm
 * reports a launch that fails after it was enqueued nowhere else: its clFinish succeeds. */
#include "device/driver.h"

static cl_int status_of(cl_event event)
{
    cl_int status = CL_COMPLETE;
    cl_int code =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return code == CL_SUCCESS ? status : code;
}

void command_glance(struct device *device, cl_event event, const char *name)
{
    cl_int status = status_of(event);
    cl_check(device, status < 0 ? status : CL_SUCCESS, name);
}

cl_event *command_next(struct device *device, const char *name, enum kernel kernel)
{
    struct driver *driver = device->driver;
    if (driver->pending_count == PENDING_COMMANDS)
        pending_settle(device);
    struct pending *command = &driver->pending[driver->pending_count++];
    *command = (struct pending){NULL, name, kernel};
    return &command->event;
}

static void add_to_profile(struct meter *meter, const struct pending *command)
{
    cl_ulong start;
    cl_ulong end;
    if (!clGetEventProfilingInfo(command->event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                                 NULL) &&
        !clGetEventProfilingInfo(command->event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL))
        meter->kernel_ms[command->kernel] += (double)(end - start) / 1e6;
}

void command_settle(struct device *device, struct pending *command)
{
    if (!command->event)
        return;
    /* Commands run in order, so the wait for each is its time, without the cost of profiling. */
    double start = now_ms();
    cl_int code = clWaitForEvents(1, &command->event);
    double ms = now_ms() - start;
    cl_int status = status_of(command->event);
    cl_check(device, status < 0 ? status : code, command->name);
    if (command->kernel < KERNEL_COUNT) {
        if (ms > device->meter.longest_launch_ms)
            device->meter.longest_launch_ms = ms;
        if (device->overrides.profile)
            add_to_profile(&device->meter, command);
    }
    clReleaseEvent(command->event);
    command->event = NULL;
}

void pending_settle(struct device *device)
{
    struct driver *driver = device->driver;
    for (u32 i = 0; i < driver->pending_count; i++)
        command_settle(device, &driver->pending[i]);
    driver->pending_count = 0;
}

void commands_settle(struct device *device)
{
    struct driver *driver = device->driver;
    pending_settle(device);
    for (u32 slot = 0; slot < STAGING_SLOTS; slot++)
        command_settle(device, &driver->staged[slot]);
}

void device_finish(struct device *device)
{
    if (device_ok(device))
        commands_settle(device);
}

void device_progress(struct device *device, double done)
{
    meter_report(&device->meter, done, &device->error);
}

void device_enter(struct device *device, enum phase phase)
{
    device_finish(device);
    meter_enter(&device->meter, phase);
    device_progress(device, device->meter.done);
}
