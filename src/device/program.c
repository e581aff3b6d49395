/* Loads a program when its first kernel is needed: from the cache, or else from source, and then
 * it has to give known answers before it is trusted and cached. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "device/cache.h"
#include "device/driver.h"
#include "device/embedded.h"

#define KEY_SIZE 1280
#define TENSOR_GROUP 256

struct program_recipe {
    enum program program;
    char options[BUILD_OPTIONS_SIZE];
    char key[KEY_SIZE];
    bool from_source;
    u32 group; /* what to try instead, if the program does not fit the tuning's; else 0 */
};

static struct program_recipe make_recipe(const struct device *device, enum program program)
{
    struct program_recipe recipe = {.program = program};
    const struct limits *limits = &device->limits;
    const char *source = program_infos[program].source;
    /* The accumulators wait for memory. */
    tuning_build_options(&device->tuning, program_infos[program].variant,
                         program == PROGRAM_accumulate, recipe.options);
    (void)snprintf(recipe.key, sizeof recipe.key, "%s\n%s\n%s\n%s\n%s\n%016" PRIx64, limits->name,
                   limits->vendor, limits->platform, limits->driver, recipe.options,
                   hash_bytes(source, strlen(source), 0));
    return recipe;
}

static void release(struct driver *driver, enum program program)
{
    for (enum kernel k = 0; k < KERNEL_COUNT; k++) {
        if (kernel_infos[k].program == program && driver->kernels[k]) {
            clReleaseKernel(driver->kernels[k]);
            driver->kernels[k] = NULL;
        }
    }
    if (driver->programs[program])
        clReleaseProgram(driver->programs[program]);
    driver->programs[program] = NULL;
}

void programs_release(struct device *device)
{
    for (enum program program = 0; program < PROGRAM_COUNT; program++)
        release(device->driver, program);
}

static void report_build_failure(struct device *device, cl_program program)
{
    size_t size = 0;
    cl_device_id id = device->driver->id;
    (void)clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        (void)clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    /* PoCL's log gives no reason when its cache exists but is read-only. */
    const char *advice =
        strstr(device->limits.platform, "Portable Computing Language")
            ? " (if PoCL's cache is read-only, set POCL_CACHE_DIR to a folder that you can write)"
            : "";
    error_set(&device->error, SSJOIN_ERROR_DEVICE, "%s: its driver cannot build the kernels%s:\n%s",
              device->limits.name, advice, log ? log : "");
    free(log);
}

/* A kernel's own limits show only once it is built, and can be below the device's. */
static void make_kernel(struct device *device, struct program_recipe *recipe, enum kernel k)
{
    struct driver *driver = device->driver;
    u32 wanted = device->tuning.group;
    size_t group = 0;
    cl_ulong local = 0;
    cl_int code;
    driver->kernels[k] =
        clCreateKernel(driver->programs[recipe->program],
                       device->tuning.dispatch ? "dispatch" : kernel_infos[k].name, &code);
    if (code == CL_SUCCESS)
        code = clGetKernelWorkGroupInfo(driver->kernels[k], driver->id, CL_KERNEL_WORK_GROUP_SIZE,
                                        sizeof group, &group, NULL);
    if (code == CL_SUCCESS)
        code = clGetKernelWorkGroupInfo(driver->kernels[k], driver->id, CL_KERNEL_LOCAL_MEM_SIZE,
                                        sizeof local, &local, NULL);
    /* With too much local memory, PoCL 3.1 would abort at the launch. */
    if (!cl_check(device, code, "clCreateKernel") ||
        (group >= wanted && local <= device->limits.local_memory))
        return;
    recipe->group = group < wanted ? (u32)max64(group, 1) : wanted / 2;
    error_set(&device->error, SSJOIN_ERROR_DEVICE,
              "%s: kernel %s needs groups of %u and %" PRIu64
              " bytes of local memory, and is allowed %zu and %" PRIu64,
              device->limits.name, kernel_infos[k].name, wanted, (u64)local, group,
              device->limits.local_memory);
}

static void build(struct device *device, struct program_recipe *recipe)
{
    struct driver *driver = device->driver;
    cl_program program = driver->programs[recipe->program];
    cl_int code = clBuildProgram(program, 1, &driver->id, recipe->options, NULL, NULL);
    if (code == CL_BUILD_PROGRAM_FAILURE)
        report_build_failure(device, program);
    cl_check(device, code, "clBuildProgram");
    for (enum kernel k = 0; k < KERNEL_COUNT && device_ok(device); k++)
        if (kernel_infos[k].program == recipe->program)
            make_kernel(device, recipe, k);
}

/* False if the cache has nothing that the driver takes. */
static bool load_cached(struct device *device, struct program_recipe *recipe)
{
    struct driver *driver = device->driver;
    size_t size = 0;
    unsigned char *binary = cache_load(driver->cache_dir, recipe->key, &size);
    if (!binary)
        return false;
    cl_int code;
    const unsigned char *binaries[] = {binary};
    driver->programs[recipe->program] =
        clCreateProgramWithBinary(driver->context, 1, &driver->id, &size, binaries, NULL, &code);
    if (cl_check(device, code, "clCreateProgramWithBinary"))
        build(device, recipe);
    free(binary);
    if (device_ok(device) || recipe->group)
        return true;
    release(driver, recipe->program);
    device_recover(device);
    return false;
}

static void load_source(struct device *device, struct program_recipe *recipe)
{
    struct driver *driver = device->driver;
    if (!driver->announced)
        message(&device->messenger, SSJOIN_MESSAGE_STATUS,
                "building kernels for %s (first use only)", device->limits.name);
    driver->announced = true;
    recipe->from_source = true;
    cl_int code;
    const char *source = program_infos[recipe->program].source;
    driver->programs[recipe->program] =
        clCreateProgramWithSource(driver->context, 1, &source, NULL, &code);
    if (cl_check(device, code, "clCreateProgramWithSource"))
        build(device, recipe);
}

static void keep(struct device *device, const struct program_recipe *recipe)
{
    cl_program program = device->driver->programs[recipe->program];
    size_t size = 0;
    if (!device->driver->cache_dir ||
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || !size)
        return;
    unsigned char *binary = malloc(size);
    if (binary && !clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL))
        cache_store(device->driver->cache_dir, recipe->key, binary, size);
    free(binary);
}

/* The known answers are joins of their own, so the one at hand is set aside meanwhile. */
static void prove(struct device *device, enum program program)
{
    struct driver *driver = device->driver;
    struct arena arena = driver->arena;
    struct meter meter = device->meter;
    ssjoin_error error = {0};
    driver->arena = (struct arena){0};
    device->meter = (struct meter){0};
    driver->prove(device, program, &error);
    arena_close(device);
    device_recover(device);
    device->error = error;
    device->too_large = device->overcommitted = error.status == SSJOIN_ERROR_MEMORY;
    driver->arena = arena;
    device->meter = meter;
}

/* Returns the recipe's `group`. */
static u32 load(struct device *device, enum program program)
{
    struct program_recipe recipe = make_recipe(device, program);
    if (!load_cached(device, &recipe))
        load_source(device, &recipe);
    if (recipe.from_source && device->driver->prove) {
        if (device_ok(device))
            prove(device, program);
        /* One that does not fit never runs, but the next start learns so without a build. */
        if (device_ok(device) || recipe.group)
            keep(device, &recipe);
    }
    if (!device_ok(device))
        release(device->driver, program);
    return recipe.group;
}

void program_require(struct device *device, enum program program)
{
    if (device->driver->programs[program])
        return;
    device_finish(device);
    if (!device_ok(device))
        return;
    double start = now_ms();
    load(device, program);
    double ms = now_ms() - start;
    device->meter.loading_ms += ms;
    device->meter.phase_start += ms;
}

bool device_try_tensor(struct device *device, enum program program)
{
    if (!device->tensor)
        return false;
    device_finish(device);
    if (!device_ok(device))
        return false;
    program_require(device, program);
    if (device_ok(device))
        return device->tensor;
    message(&device->messenger, SSJOIN_MESSAGE_WARNING,
            "%s: a tensor-core kernel failed its check; using the portable ones",
            device->limits.name);
    device_recover(device);
    device->tensor = false;
    return false;
}

static void verdict_key(const struct device *device, char key[KEY_SIZE])
{
    (void)snprintf(key, KEY_SIZE, "tensor cores are faster\n%s\n%s", device->limits.name,
                   device->limits.driver);
}

void device_rate_tensor(struct device *device, bool faster)
{
    char key[KEY_SIZE];
    verdict_key(device, key);
    cache_store(device->driver->cache_dir, key, &(unsigned char){faster}, 1);
    device->tensor &= faster || device->overrides.filter == FORCE_TENSOR;
    device->tensor_timed = true;
}

static void recall_verdict(struct device *device)
{
    char key[KEY_SIZE];
    size_t size = 0;
    verdict_key(device, key);
    unsigned char *faster = cache_load(device->driver->cache_dir, key, &size);
    device->tensor_timed = faster && size == 1;
    device->tensor &= !device->tensor_timed || *faster || device->overrides.filter == FORCE_TENSOR;
    free(faster);
}

void programs_open(struct device *device, bool portable)
{
    for (u32 limit = UINT32_MAX; device_ok(device);) {
        device->tuning = choose_tuning(&device->limits, limit, device->overrides.tiny);
        limit = load(device, PROGRAM_basic);
        if (limit == 0)
            break;
        device_recover(device);
    }
    device->tensor =
        !portable && device->limits.tensor_cores && device->tuning.group == TENSOR_GROUP;
    if (device->tensor)
        recall_verdict(device);
}
