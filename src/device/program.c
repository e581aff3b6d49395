/* Loads the kernels, from the cache or else from source. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "device/cache.h"
#include "device/driver.h"
#include "device/embedded.h"

#define KEY_SIZE 1280
#define TENSOR_GROUP 256

#define KERNEL_NAME(name) #name,
const char *const kernel_names[KERNEL_COUNT] = {ALL_KERNELS(KERNEL_NAME)};

/* One of the device's two programs. */
struct recipe {
    struct program *program;
    const char *source;
    enum kernel first;
    enum kernel end;
    char options[BUILD_OPTIONS_SIZE];
    char key[KEY_SIZE];
};

static struct recipe make_recipe(struct device *device, bool tensor)
{
    struct recipe recipe = {
        .program = tensor ? &device->driver->tensor : &device->driver->portable,
        .source = tensor ? tensor_source : portable_source,
        .first = tensor ? PORTABLE_KERNELS : 0,
        .end = tensor ? KERNEL_COUNT : PORTABLE_KERNELS,
    };
    const struct limits *limits = &device->limits;
    tuning_build_options(&device->tuning, recipe.options);
    (void)snprintf(recipe.key, sizeof recipe.key, "%s\n%s\n%s\n%s\n%s\n%016" PRIx64, limits->name,
                   limits->vendor, limits->platform, limits->driver, recipe.options,
                   hash_bytes(recipe.source, strlen(recipe.source), 0));
    return recipe;
}

static void release(struct driver *driver, struct program *program, enum kernel first,
                    enum kernel end)
{
    for (enum kernel k = first; k < end; k++) {
        if (driver->kernels[k])
            clReleaseKernel(driver->kernels[k]);
        driver->kernels[k] = NULL;
    }
    if (program->program)
        clReleaseProgram(program->program);
    *program = (struct program){0};
}

void programs_release(struct device *device)
{
    release(device->driver, &device->driver->portable, 0, PORTABLE_KERNELS);
    release(device->driver, &device->driver->tensor, PORTABLE_KERNELS, KERNEL_COUNT);
}

static void report_build_failure(struct device *device, cl_program program)
{
    size_t size = 0;
    cl_device_id id = device->driver->id;
    (void)clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        (void)clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_set(&device->error, SSJOIN_ERROR_DEVICE, "%s: its driver cannot build the kernels:\n%s",
              device->limits.name, log ? log : "");
    free(log);
}

/* Builds the program and makes its kernels. Returns the largest group that they all allow. */
static u32 build(struct device *device, const struct recipe *recipe)
{
    struct driver *driver = device->driver;
    cl_program program = recipe->program->program;
    cl_int code = clBuildProgram(program, 1, &driver->id, recipe->options, NULL, NULL);
    if (code == CL_BUILD_PROGRAM_FAILURE)
        report_build_failure(device, program);
    cl_check(device, code, "clBuildProgram");
    u64 limit = device->tuning.group;
    for (enum kernel k = recipe->first; k < recipe->end && device_ok(device); k++) {
        size_t group = 0;
        cl_ulong local = 0;
        driver->kernels[k] = clCreateKernel(program, kernel_names[k], &code);
        if (code == CL_SUCCESS)
            code = clGetKernelWorkGroupInfo(driver->kernels[k], driver->id,
                                            CL_KERNEL_WORK_GROUP_SIZE, sizeof group, &group, NULL);
        if (code == CL_SUCCESS)
            code = clGetKernelWorkGroupInfo(driver->kernels[k], driver->id,
                                            CL_KERNEL_LOCAL_MEM_SIZE, sizeof local, &local, NULL);
        cl_check(device, code, "clCreateKernel");
        /* PoCL 3.1 would abort at the launch. */
        if (local > device->limits.local_memory)
            error_set(&device->error, SSJOIN_ERROR_DEVICE,
                      "%s: kernel %s needs %" PRIu64 " bytes of local memory, and it has %" PRIu64,
                      device->limits.name, kernel_names[k], (u64)local,
                      device->limits.local_memory);
        limit = clamp64(group, 1, limit);
    }
    return (u32)limit;
}

/* Returns as `build`, or 0 if the cache has nothing that the driver takes. */
static u32 load_cached(struct device *device, const struct recipe *recipe)
{
    struct driver *driver = device->driver;
    size_t size = 0;
    unsigned char *binary = cache_load(driver->cache_dir, recipe->key, &size);
    if (!binary)
        return 0;
    cl_int code;
    const unsigned char *binaries[] = {binary};
    recipe->program->program =
        clCreateProgramWithBinary(driver->context, 1, &driver->id, &size, binaries, NULL, &code);
    u32 limit = cl_check(device, code, "clCreateProgramWithBinary") ? build(device, recipe) : 0;
    free(binary);
    if (device_ok(device))
        return limit;
    release(driver, recipe->program, recipe->first, recipe->end);
    device_recover(device);
    return 0;
}

static u32 load(struct device *device, const struct recipe *recipe, const struct messenger *user)
{
    u32 limit = load_cached(device, recipe);
    if (limit)
        return limit;
    if (!device->unproven)
        message(user, SSJOIN_MESSAGE_STATUS, "building kernels for %s (first use only)",
                device->limits.name);
    device->unproven = true;
    cl_int code;
    const char *source = recipe->source;
    recipe->program->program =
        clCreateProgramWithSource(device->driver->context, 1, &source, NULL, &code);
    recipe->program->from_source = true;
    return cl_check(device, code, "clCreateProgramWithSource") ? build(device, recipe) : 0;
}

static void keep(struct device *device, bool tensor)
{
    struct recipe recipe = make_recipe(device, tensor);
    cl_program program = recipe.program->program;
    size_t size = 0;
    if (!recipe.program->from_source || !device->driver->cache_dir ||
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || !size)
        return;
    unsigned char *binary = malloc(size);
    if (binary && !clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL))
        cache_store(device->driver->cache_dir, recipe.key, binary, size);
    free(binary);
}

void device_keep_kernels(struct device *device)
{
    keep(device, false);
    if (device->tensor)
        keep(device, true);
    device->unproven = false;
}

void programs_load(struct device *device, const struct device_settings *settings)
{
    /* A kernel's own limit shows only once it is built, and can be below the device's. */
    for (u32 limit = UINT32_MAX; device_ok(device);) {
        device->tuning = choose_tuning(&device->limits, limit, device->overrides.tiny);
        struct recipe recipe = make_recipe(device, false);
        limit = load(device, &recipe, &settings->messenger);
        if (!device_ok(device) || limit >= device->tuning.group)
            break;
        keep(device, false); /* never run, but the next start finds the limit without a build */
        programs_release(device);
    }
    if (!device_ok(device) || settings->portable || !device->limits.tensor_cores ||
        device->tuning.group != TENSOR_GROUP)
        return;
    struct recipe recipe = make_recipe(device, true);
    device->tensor =
        load(device, &recipe, &settings->messenger) == TENSOR_GROUP && device_ok(device);
    if (!device->tensor)
        message(&settings->messenger, SSJOIN_MESSAGE_WARNING,
                "%s: the tensor-core filter did not build; using the portable one",
                device->limits.name);
    device_recover(device);
}
