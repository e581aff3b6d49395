/* Turns the driver's codes into errors. */
#include "device/driver.h"

#define NAME(code)                                                                                 \
    case code:                                                                                     \
        return #code

const char *cl_error_name(cl_int code)
{
    switch (code) {
        NAME(CL_DEVICE_NOT_FOUND);
        NAME(CL_DEVICE_NOT_AVAILABLE);
        NAME(CL_COMPILER_NOT_AVAILABLE);
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAME(CL_OUT_OF_RESOURCES);
        NAME(CL_OUT_OF_HOST_MEMORY);
        NAME(CL_BUILD_PROGRAM_FAILURE);
        NAME(CL_MAP_FAILURE);
        NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET);
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAME(CL_INVALID_VALUE);
        NAME(CL_INVALID_DEVICE);
        NAME(CL_INVALID_CONTEXT);
        NAME(CL_INVALID_COMMAND_QUEUE);
        NAME(CL_INVALID_MEM_OBJECT);
        NAME(CL_INVALID_BINARY);
        NAME(CL_INVALID_BUILD_OPTIONS);
        NAME(CL_INVALID_KERNEL_NAME);
        NAME(CL_INVALID_ARG_INDEX);
        NAME(CL_INVALID_ARG_VALUE);
        NAME(CL_INVALID_ARG_SIZE);
        NAME(CL_INVALID_KERNEL_ARGS);
        NAME(CL_INVALID_WORK_GROUP_SIZE);
        NAME(CL_INVALID_OPERATION);
        NAME(CL_INVALID_BUFFER_SIZE);
    default:
        return "an unlisted error";
    }
}

bool cl_check(struct device *device, cl_int code, const char *call)
{
    if (code != CL_SUCCESS && device_ok(device)) {
        /* Drivers allocate lazily, so any call can be the one that finds no memory. */
        device->too_large = code == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                            code == CL_OUT_OF_RESOURCES || code == CL_INVALID_BUFFER_SIZE;
        device->overcommitted = device->too_large;
        bool memory = code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
        error_set(&device->error, memory ? SSJOIN_ERROR_MEMORY : SSJOIN_ERROR_DEVICE,
                  "%s: %s failed with %s (%d)", device->limits.name, call, cl_error_name(code),
                  code);
    }
    return device_ok(device);
}

void device_out_of_memory(struct device *device, const char *what)
{
    if (!device_ok(device))
        return;
    device->too_large = true;
    error_set(&device->error, SSJOIN_ERROR_MEMORY, "%s: not enough device memory: %s",
              device->limits.name, what);
}

void device_recover(struct device *device)
{
    device->error.status = SSJOIN_OK;
    device->too_large = false;
    device->overcommitted = false;
}
