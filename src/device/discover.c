/* Lists the devices of all platforms, with their limits. */
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/machine.h"
#include "device/driver.h"

#define MAX_PLATFORMS 32
#define MAX_DEVICES 128 /* on a platform */

/* Remembers the first failure among many queries. */
struct query {
    cl_platform_id platform;
    cl_device_id device;
    cl_int code;
};

static void note(struct query *query, cl_int code)
{
    if (query->code == CL_SUCCESS)
        query->code = code;
}

static u32 get32(struct query *query, cl_device_info what)
{
    cl_uint value = 0;
    note(query, clGetDeviceInfo(query->device, what, sizeof value, &value, NULL));
    return value;
}

static u64 get64(struct query *query, cl_device_info what)
{
    cl_ulong value = 0;
    note(query, clGetDeviceInfo(query->device, what, sizeof value, &value, NULL));
    return value;
}

static void get_text(struct query *query, bool of_platform, cl_uint what, char *out, size_t size)
{
    char text[16384] = "";
    note(query, of_platform ? clGetPlatformInfo(query->platform, what, sizeof text, text, NULL)
                            : clGetDeviceInfo(query->device, what, sizeof text, text, NULL));
    size_t length = strnlen(text, size - 1);
    while (length && text[length - 1] == ' ')
        length--;
    memcpy(out, text, length);
    out[length] = '\0';
}

static void read_limits(struct query *query, struct limits *limits)
{
    char version[128];
    char platform_version[120];
    char extensions[16384];
    get_text(query, false, CL_DEVICE_NAME, limits->name, sizeof limits->name);
    get_text(query, false, CL_DEVICE_VENDOR, limits->vendor, sizeof limits->vendor);
    get_text(query, true, CL_PLATFORM_NAME, limits->platform, sizeof limits->platform);
    get_text(query, false, CL_DRIVER_VERSION, version, sizeof version);
    get_text(query, true, CL_PLATFORM_VERSION, platform_version, sizeof platform_version);
    get_text(query, false, CL_DEVICE_EXTENSIONS, extensions, sizeof extensions);
    (void)snprintf(limits->driver, sizeof limits->driver, "%s (%s)", version, platform_version);

    u64 type = get64(query, CL_DEVICE_TYPE);
    limits->type = type & CL_DEVICE_TYPE_GPU   ? DEVICE_GPU
                   : type & CL_DEVICE_TYPE_CPU ? DEVICE_CPU
                                               : DEVICE_OTHER;
    size_t max_group = 1;
    note(query, clGetDeviceInfo(query->device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof max_group,
                                &max_group, NULL));
    limits->max_group = (u32)clamp64(max_group, 1, UINT32_MAX);
    limits->compute_units = (u32)max64(get32(query, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
    limits->local_memory = get64(query, CL_DEVICE_LOCAL_MEM_SIZE);
    limits->global_memory = get64(query, CL_DEVICE_GLOBAL_MEM_SIZE);
    limits->max_allocation = get64(query, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    limits->shares_host_memory =
        get32(query, CL_DEVICE_HOST_UNIFIED_MEMORY) || limits->type == DEVICE_CPU;
    if (limits->shares_host_memory)
        limits->global_memory = min64(limits->global_memory, machine_memory());
    limits->tensor_cores = strstr(extensions, "cl_nv_device_attribute_query") &&
                           get32(query, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= 8;
    limits->simulator = strstr(limits->platform, "Oclgrind") != NULL;
}

static bool add_platform(struct device_list *list, cl_platform_id platform, ssjoin_error *error)
{
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    /* A driver without its hardware fails here, and must not hide the others. */
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) || count == 0)
        return true;
    count = (cl_uint)min64(count, MAX_DEVICES);
    struct found_device *devices = realloc(list->devices, (list->count + count) * sizeof *devices);
    if (!devices)
        return error_no_memory(error);
    list->devices = devices;
    for (cl_uint i = 0; i < count; i++, list->count++) {
        struct found_device *found = &devices[list->count];
        *found = (struct found_device){.platform = platform, .id = ids[i]};
        struct query query = {platform, ids[i], CL_SUCCESS};
        read_limits(&query, &found->limits);
        if (query.code != CL_SUCCESS)
            return error_set(error, SSJOIN_ERROR_DEVICE, "cannot query OpenCL device %u: %s",
                             list->count, cl_error_name(query.code));
        if (device_rank(&found->limits) > device_rank(&devices[list->best].limits))
            list->best = list->count;
    }
    return true;
}

const char *missing_icd_advice(const struct device_list *list)
{
    for (u32 i = 0; i < list->count; i++)
        if (strstr(list->devices[i].limits.platform, "NVIDIA"))
            return NULL;
    void *library = dlopen("libnvidia-opencl.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return NULL;
    dlclose(library);
    return "NVIDIA's OpenCL driver is installed but lists no device. If it has no ICD entry, write "
           "'libnvidia-opencl.so.1' to /etc/OpenCL/vendors/nvidia.icd, or set "
           "OCL_ICD_FILENAMES=libnvidia-opencl.so.1";
}

bool devices_find(struct device_list *list, ssjoin_error *error)
{
    /* PoCL 3 shows a half-initialised device to a second thread during the first one's query. */
    static pthread_mutex_t first_use = PTHREAD_MUTEX_INITIALIZER;
    /* Drivers lose their threads in a fork, and PoCL then hangs, even with a new context. */
    static atomic_int first_process;
    *list = (struct device_list){0};
    int process = 0;
    if (!atomic_compare_exchange_strong(&first_process, &process, getpid()) && process != getpid())
        return error_set(error, SSJOIN_ERROR_ARGUMENT,
                         "OpenCL cannot be used after fork() once the parent has used it");
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    bool ok = true;
    pthread_mutex_lock(&first_use);
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
        count = 0;
    for (cl_uint i = 0; ok && i < min64(count, MAX_PLATFORMS); i++)
        ok = add_platform(list, platforms[i], error);
    pthread_mutex_unlock(&first_use);
    if (ok && list->count)
        return true;
    if (ok) {
        const char *advice = missing_icd_advice(list);
        error_set(error, SSJOIN_ERROR_NO_DRIVER, "no OpenCL device was found. %s",
                  advice
                      ? advice
                      : "Install your GPU's OpenCL driver (nvidia-opencl-icd, rocm-opencl-icd or "
                        "intel-opencl-icd), or PoCL to run on the CPU: "
                        "sudo apt install pocl-opencl-icd");
    }
    free(list->devices);
    *list = (struct device_list){0};
    return false;
}
