#include "support/support.h"

#include "api/known_answer.h"

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory)
        abort();
    return memory;
}

u32 random_below(u64 *seed, u32 limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (u32)((*seed >> 32) * limit >> 32);
}

struct device *open_test_device(void)
{
    ssjoin_error error = {0};
    struct device_settings settings = {0};
    struct device_list list = {0};
    struct device *device = NULL;
    if (overrides_parse(getenv("SSJOIN_CL_TUNE"), &settings.overrides, &error) &&
        devices_find(&list, &error)) {
        /* Proven kernels are cached for the next test. PoCL has a cache of its own, and is slow to
         * ask; Oclgrind has none. */
        const struct limits *limits = &list.devices[list.best].limits;
        bool worth_caching = !strstr(limits->platform, "Portable") && !limits->simulator;
        settings.prove = worth_caching ? prove_program : NULL;
        device = device_open(&list.devices[list.best], &settings, &error);
    }
    free(list.devices);
    if (!device) {
        print_error("%s\n", error.message);
        exit(1);
    }
    print_message("on %s, in groups of %u\n", device->limits.name, device->tuning.group);
    return device;
}

int set_up_device(void **state)
{
    struct device *device = open_test_device();
    device_begin(device, memory_budget(&device->limits, 0), 64 * MIB);
    *state = device;
    return 0;
}

int set_up_context(void **state)
{
    return (int)ssjoin_open(NULL, (ssjoin_context **)state, NULL);
}

int tear_down_context(void **state)
{
    ssjoin_close(*state);
    return 0;
}

int tear_down_device(void **state)
{
    device_close(*state);
    return 0;
}

void assert_device_ok(const struct device *device)
{
    if (!device_ok(device))
        fail_msg("%s", device->error.message);
}

u32 scaled(const struct device *device, u32 full, u32 small)
{
    return device->limits.simulator ? small : full;
}

struct buffer *to_device(struct device *device, const void *values, u64 count, size_t size)
{
    struct upload upload = {
        .buffer = buffer_new(device, count + 1, size), .size = count * size, .source = values};
    device_upload(device, &upload);
    return upload.buffer;
}

void *from_device(struct device *device, struct buffer *buffer, u64 count, size_t size)
{
    void *values = allocate(count, size);
    buffer_read(device, buffer, 0, count * size, values);
    assert_device_ok(device);
    return values;
}

int compare_u32(const void *x, const void *y)
{
    return (*(const u32 *)x > *(const u32 *)y) - (*(const u32 *)x < *(const u32 *)y);
}

int compare_u64(const void *x, const void *y)
{
    return (*(const u64 *)x > *(const u64 *)y) - (*(const u64 *)x < *(const u64 *)y);
}
