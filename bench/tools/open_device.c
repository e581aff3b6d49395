/* ssjoin-open-device: the least that any OpenCL program does, as a floor for start-up time. */
#include "common.h"

#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

static const char usage[] =
    "usage: ssjoin-open-device N       opens device N, and does nothing more\n"
    "       ssjoin-open-device --list  prints type, platform, name and driver of each device\n";

enum {
    MOST_PLATFORMS = 64,
    MOST_DEVICES = 256,
    TEXT_BYTES = 1024,
};

static cl_uint smaller(cl_uint a, cl_uint b)
{
    return a < b ? a : b;
}

/* In the order of `clinfo -l`. A platform without devices is passed over. */
static cl_uint find_devices(cl_device_id *devices)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return 0;
    cl_uint count = 0;
    for (cl_uint i = 0; i < smaller(platform_count, MOST_PLATFORMS); i++) {
        cl_uint room = MOST_DEVICES - count;
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room, devices + count, &found) ==
            CL_SUCCESS)
            count += smaller(found, room);
    }
    return count;
}

static void require(cl_int status)
{
    if (status != CL_SUCCESS)
        die("OpenCL failed with error %d", status);
}

static void describe(cl_device_id device)
{
    cl_device_type type = 0;
    cl_platform_id platform = NULL;
    char platform_name[TEXT_BYTES];
    char name[TEXT_BYTES];
    char driver[TEXT_BYTES];
    require(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    require(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
    require(clGetPlatformInfo(platform, CL_PLATFORM_NAME, TEXT_BYTES, platform_name, NULL));
    require(clGetDeviceInfo(device, CL_DEVICE_NAME, TEXT_BYTES, name, NULL));
    require(clGetDeviceInfo(device, CL_DRIVER_VERSION, TEXT_BYTES, driver, NULL));
    printf("%s\t%s\t%s\t%s\n", type & CL_DEVICE_TYPE_CPU ? "cpu" : "gpu", platform_name, name,
           driver);
}

static void open_and_close(cl_device_id device)
{
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    require(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    require(status);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        die_with_usage(usage);
    cl_device_id devices[MOST_DEVICES];
    cl_uint count = find_devices(devices);
    if (count == 0)
        die("no OpenCL device; `ssjoin-cl --list-devices` says what to install");
    if (strcmp(argv[1], "--list") == 0) {
        for (cl_uint i = 0; i < count; i++)
            describe(devices[i]);
        return 0;
    }
    uint64_t index = parse_number(argv[1], "the device");
    if (index >= count)
        die("there is no device %s", argv[1]);
    open_and_close(devices[index]);
    return 0;
}
