/* Lists the devices of all platforms, with their limits. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/machine.h"
#include "device/driver.h"
#include "platform/process.h"
#include "platform/thread.h"

#define MAX_PLATFORMS 32
#define MAX_DEVICES 128 /* on a platform */

#define NVIDIA_COMPUTE_CAPABILITY 0x4000 /* the major one; Apple's headers lack its name */
#define NVIDIA_DRIVER "libnvidia-opencl.so.1"
#define POCL_PLATFORM "Portable Computing Language"

/* Remembers the first failure among many queries. */
struct info_query {
    cl_platform_id platform;
    cl_device_id device;
    cl_int code;
};

static void note(struct info_query *query, cl_int code)
{
    if (query->code == CL_SUCCESS)
        query->code = code;
}

static u32 get32(struct info_query *query, cl_device_info what)
{
    cl_uint value = 0;
    note(query, clGetDeviceInfo(query->device, what, sizeof value, &value, NULL));
    return value;
}

static u64 get64(struct info_query *query, cl_device_info what)
{
    cl_ulong value = 0;
    note(query, clGetDeviceInfo(query->device, what, sizeof value, &value, NULL));
    return value;
}

static void get_text(struct info_query *query, bool of_platform, cl_uint what, char *out,
                     size_t size)
{
    char text[16384] = "";
    note(query, of_platform ? clGetPlatformInfo(query->platform, what, sizeof text, text, NULL)
                            : clGetDeviceInfo(query->device, what, sizeof text, text, NULL));
    text[sizeof text - 1] = '\0';
    size_t length = min64(strlen(text), size - 1);
    while (length && text[length - 1] == ' ')
        length--;
    memcpy(out, text, length);
    out[length] = '\0';
}

static const char *why_unfit(struct info_query *query)
{
    char version[128];
    get_text(query, false, CL_DEVICE_VERSION, version, sizeof version);
    if (!get32(query, CL_DEVICE_AVAILABLE))
        return "is not available";
    if (!get32(query, CL_DEVICE_COMPILER_AVAILABLE))
        return "has no OpenCL compiler";
    if (!strncmp(version, "OpenCL 1.0", 10) || !strncmp(version, "OpenCL 1.1", 10))
        return "is too old: its driver lacks OpenCL 1.2";
    return NULL;
}

static void read_limits(struct info_query *query, struct limits *limits)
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
                           get32(query, NVIDIA_COMPUTE_CAPABILITY) >= 8;
    /* PoCL's CUDA driver answers NVIDIA's queries, but rejects its compiler's options. */
    limits->nv_options = strstr(extensions, "cl_nv_compiler_options") != NULL;
    limits->simulator = strstr(limits->platform, "Oclgrind") != NULL;
    limits->rasterizer = strstr(limits->name, "llvmpipe") || strstr(limits->name, "softpipe") ||
                         strstr(limits->name, "SwiftShader") ||
                         strstr(limits->name, "Basic Render Driver");
    limits->unfit = why_unfit(query);
}

u32 best_device(const struct device_list *list)
{
    u32 best = 0;
    for (u32 i = 1; i < list->count; i++) {
        const struct limits *mine = &list->devices[i].limits;
        const struct limits *other = &list->devices[best].limits;
        if (!mine->unfit && (other->unfit || device_rank(mine) > device_rank(other)))
            best = i;
    }
    return best;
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
        struct info_query query = {platform, ids[i], CL_SUCCESS};
        read_limits(&query, &found->limits);
        if (query.code != CL_SUCCESS)
            found->limits.unfit = "does not answer questions about its limits";
    }
    return true;
}

static u32 list_platforms(cl_platform_id platforms[MAX_PLATFORMS])
{
    cl_uint count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
        return 0;
    return (u32)min64(count, MAX_PLATFORMS);
}

/* Whether the ICD loader has a platform with `name` in its name. */
static bool is_registered(const char *name)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    for (u32 i = list_platforms(platforms); i-- > 0;) {
        char found[128];
        get_text(&(struct info_query){.platform = platforms[i]}, true, CL_PLATFORM_NAME, found,
                 sizeof found);
        if (strstr(found, name))
            return true;
    }
    return false;
}

static bool has_device(const struct device_list *list, const char *platform)
{
    for (u32 i = 0; i < list->count; i++)
        if (strstr(list->devices[i].limits.platform, platform))
            return true;
    return false;
}

/* Debian 12's ocl-icd takes a library only in OCL_ICD_VENDORS, and Khronos's loader, which CUDA
 * brings, only in OCL_ICD_FILENAMES. Neither minds the other variable. */
static const char *nvidia_advice(const struct device_list *list)
{
    if (has_device(list, "NVIDIA") || !system_has_library(NVIDIA_DRIVER))
        return NULL;
    return "NVIDIA's OpenCL driver is installed but lists no device. If nvidia-smi shows the card, "
           "the driver lacks its ICD entry: write '" NVIDIA_DRIVER "' to "
           "/etc/OpenCL/vendors/nvidia.icd, or set both OCL_ICD_VENDORS=" NVIDIA_DRIVER
           " and OCL_ICD_FILENAMES=" NVIDIA_DRIVER;
}

static const char *pocl_advice(const struct device_list *list)
{
    if (has_device(list, POCL_PLATFORM) || !is_registered(POCL_PLATFORM))
        return NULL;
    return getenv("POCL_CACHE_DIR")
               ? "PoCL is installed, but lists no device when it cannot make its cache: set "
                 "POCL_CACHE_DIR to a folder that you can write"
               : "PoCL is installed, but lists no device when it cannot make its cache, by default "
                 "in your home: set XDG_CACHE_HOME to a folder that you can write";
}

const char *missing_icd_advice(const struct device_list *list)
{
    const char *advice = nvidia_advice(list);
    return advice ? advice : pocl_advice(list);
}

/* Names no GPU's package, as none of them is in every Debian. */
static void explain_no_device(const struct device_list *list, ssjoin_error *error)
{
    if (system_driver_advice) {
        error_set(error, SSJOIN_ERROR_NO_DRIVER, "no OpenCL device was found.\n%s",
                  system_driver_advice);
        return;
    }
    const char *gpu = nvidia_advice(list);
    const char *cpu = pocl_advice(list);
    const char *vendors = getenv("OCL_ICD_VENDORS");
    error_set(error, SSJOIN_ERROR_NO_DRIVER, "no OpenCL device was found.%s\n%s\n%s",
              vendors && *vendors ? " OCL_ICD_VENDORS is set, and hides all other drivers." : "",
              cpu ? cpu : "To run on the CPU, install PoCL: sudo apt install pocl-opencl-icd",
              gpu ? gpu
                  : "A GPU needs its maker's OpenCL driver: `apt search opencl-icd` shows those "
                    "that your system offers. AMD's and Intel's also need you in the group render");
}

bool devices_find(struct device_list *list, ssjoin_error *error)
{
    /* PoCL 3 shows a half-initialised device to a second thread during the first one's query. */
    static struct mutex first_use = MUTEX_INITIALIZER;
    /* Drivers lose their threads in a fork, and PoCL then hangs, even with a new context. */
    static atomic_int first_process;
    *list = (struct device_list){0};
    int process = 0;
    if (!atomic_compare_exchange_strong(&first_process, &process, process_id()) &&
        process != process_id())
        return error_set(error, SSJOIN_ERROR_ARGUMENT,
                         "OpenCL cannot be used after fork() once the parent has used it");
    if (system_opencl_library && !system_has_library(system_opencl_library))
        return error_set(error, SSJOIN_ERROR_NO_DRIVER, "%s was not found.\n%s",
                         system_opencl_library, system_driver_advice);
    cl_platform_id platforms[MAX_PLATFORMS];
    bool ok = true;
    mutex_lock(&first_use);
    u32 count = list_platforms(platforms);
    for (u32 i = 0; ok && i < count; i++)
        ok = add_platform(list, platforms[i], error);
    mutex_unlock(&first_use);
    list->best = best_device(list);
    if (ok && list->count)
        return true;
    if (ok)
        explain_no_device(list, error);
    free(list->devices);
    *list = (struct device_list){0};
    return false;
}
