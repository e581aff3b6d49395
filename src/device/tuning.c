#include "device/tuning.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_GROUP 256U /* the most that AMD's driver allows */
#define GPU_ITEMS_PER_UNIT 2048U
#define GPU_WAVES 6U /* of those in a grid, so that a kernel of many registers has no long tail */
#define CPU_GROUPS_PER_UNIT 8U
#define INTEL_UNITS_PER_CORE 16U /* an execution unit has 8 lanes, and a core of NVIDIA's 128 */
#define MAX_CORES 4096U
#define LONGEST_RUN 4096U /* RUN_LENGTH in kernels/common.cl */

#define OVERRIDE(name)                                                                             \
    {                                                                                              \
#name, offsetof(struct overrides, name)                                                    \
    }

static const struct {
    const char *name;
    size_t offset;
} override_names[] = {
    OVERRIDE(group),     OVERRIDE(local),        OVERRIDE(units),   OVERRIDE(allocation),
    OVERRIDE(tiny),      OVERRIDE(plan),         OVERRIDE(bits),    OVERRIDE(filter),
    OVERRIDE(survivors), OVERRIDE(rows),         OVERRIDE(table),   OVERRIDE(slice),
    OVERRIDE(profile),   OVERRIDE(seed),         OVERRIDE(commons), OVERRIDE(narrow),
    OVERRIDE(host),      OVERRIDE(fingerprints), OVERRIDE(hash),    OVERRIDE(spool),
    OVERRIDE(skip),
};

bool overrides_parse(const char *text, struct overrides *overrides, ssjoin_error *error)
{
    *overrides = (struct overrides){0};
    while (text && *text) {
        size_t length = strcspn(text, "=,");
        char *end = NULL;
        for (size_t i = 0; i < COUNT_OF(override_names) && text[length] == '='; i++) {
            const char *name = override_names[i].name;
            if (strlen(name) == length && !memcmp(name, text, length)) {
                u64 value = strtoull(text + length + 1, &end, 10);
                memcpy((char *)overrides + override_names[i].offset, &value, sizeof value);
            }
        }
        if (!end || end == text + length + 1 || (*end && *end != ','))
            return error_set(error, SSJOIN_ERROR_ARGUMENT, "SSJOIN_CL_TUNE: cannot read '%s'",
                             text);
        text = *end ? end + 1 : end;
    }
    return true;
}

void overrides_apply(const struct overrides *overrides, struct limits *limits)
{
    if (overrides->group) {
        limits->max_group = (u32)min64(limits->max_group, overrides->group);
        limits->type = overrides->group == 1 ? DEVICE_CPU : DEVICE_GPU;
    }
    if (overrides->local)
        limits->local_memory = min64(limits->local_memory, overrides->local);
    if (overrides->units)
        limits->compute_units = (u32)min64(overrides->units, MAX_CORES);
    if (overrides->allocation)
        limits->max_allocation = min64(limits->max_allocation, overrides->allocation);
}

u32 core_count(const struct limits *limits)
{
    /* Intel's and Apple's drivers report an Intel GPU's execution units; Mesa's does not. */
    bool execution_units = limits->type == DEVICE_GPU && strstr(limits->vendor, "Intel") &&
                           !strstr(limits->platform, "rusticl");
    return (u32)min64(divide_up(limits->compute_units, execution_units ? INTEL_UNITS_PER_CORE : 1),
                      MAX_CORES);
}

u32 resident_items(const struct limits *limits, u32 group)
{
    return core_count(limits) * (group == 1 ? CPU_GROUPS_PER_UNIT : GPU_ITEMS_PER_UNIT);
}

struct grid get_grid_config(const struct limits *limits, u32 kernel_limit, u64 items)
{
    u64 local = power_of_two_down(min64(min64(limits->max_group, kernel_limit), MAX_GROUP));
    if (limits->type == DEVICE_CPU)
        local = 1;
    u64 most = resident_items(limits, (u32)local) / local * (local == 1 ? 1 : GPU_WAVES);
    u64 groups = clamp64(divide_up(items, local), 1, most);
    return (struct grid){.global = groups * local, .local = local};
}

u64 most_items(const struct limits *limits, u32 group)
{
    return UINT32_MAX - resident_items(limits, group) * (u64)(group == 1 ? LONGEST_RUN : GPU_WAVES);
}

struct tuning choose_tuning(const struct limits *limits, u32 kernel_limit, bool tiny)
{
    u32 group = (u32)get_grid_config(limits, kernel_limit, 1).local;
    u64 local = limits->local_memory;
    struct tuning tuning = {.group = group,
                            .simulated = limits->simulator,
                            .slow_popcount = strstr(limits->vendor, "NVIDIA") != NULL,
                            .caps_registers = limits->nv_options && limits->tensor_cores};
    if (group == 1) {
        tuning.dispatch = strstr(limits->platform, "Portable Computing Language") != NULL;
        tuning.team = 1;
        tuning.segment = 8192;
        tuning.long_record = 512;
        tuning.scan_items = 16384;
        tuning.radix_bits = 11;
        tuning.cache_slots = 16384;
        tuning.tile_rows = 256;
        tuning.stage = 256;
        tuning.queue = 1024;
        tuning.stretches = 80; /* whose sums about fill the first-level cache */
        tuning.stretch_words = 128;
    } else {
        tuning.team = 8;
        tuning.segment = 16;
        tuning.long_record = 8 * group; /* which a group sorts in local memory */
        tuning.scan_items = 8;
        tuning.radix_bits = 8;
        tuning.cache_slots = (u32)power_of_two_down(min64(local / 16, 8 * (u64)group));
        tuning.tile_rows = group;
        /* A staged column takes up to 68 bytes, and a queued survivor 8. */
        tuning.stage = (u32)power_of_two_down(clamp64(local / 128, 32, group));
        tuning.queue = (u32)power_of_two_down(min64(local / 32, 4 * (u64)group));
        /* Two thirds of the local memory are for sums. */
        tuning.stretches = group;
        tuning.stretch_words = (u32)power_of_two_down(clamp64(local / 6 / group, 4, 32));
    }
    if (tiny) {
        tuning.segment = 5;
        tuning.long_record = 24;
        tuning.scan_items = 2;
        tuning.radix_bits = 3;
        tuning.cache_slots = 4;
        tuning.tile_rows = group == 1 ? 8 : group;
        tuning.stage = 32;
        tuning.slow_popcount = true;
        tuning.queue = 64;
        tuning.stretches = group == 1 ? 4 : group;
        tuning.stretch_words = group == 1 ? 8 : 4;
    }
    return tuning;
}

void tuning_build_options(const struct tuning *tuning, u32 variant, bool few_registers,
                          char options[BUILD_OPTIONS_SIZE])
{
    /* Oclgrind 21.10 cannot run some intrinsics that its own optimizer emits. */
    const char *simulator = "-DSIMULATED -cl-opt-disable";
    (void)snprintf(options, BUILD_OPTIONS_SIZE,
                   "-cl-std=CL1.2 -w -DGROUP=%u -DTEAM=%u -DSEGMENT=%u -DLONG_RECORD=%u "
                   "-DSCAN_ITEMS=%u -DRADIX_BITS=%u -DCACHE_SLOTS=%u -DTILE_ROWS=%u -DSTAGE=%u "
                   "-DQUEUE=%u -DSTRETCHES=%u -DSTRETCH_WORDS=%u -DDISPATCH=%d -DSLOW_POPCOUNT=%d "
                   "-DVARIANT=%u %s%s",
                   tuning->group, tuning->team, tuning->segment, tuning->long_record,
                   tuning->scan_items, tuning->radix_bits, tuning->cache_slots, tuning->tile_rows,
                   tuning->stage, tuning->queue, tuning->stretches, tuning->stretch_words,
                   tuning->dispatch, tuning->slow_popcount, variant,
                   tuning->simulated ? simulator : "",
                   few_registers && tuning->caps_registers ? "-cl-nv-maxrregcount=48" : "");
}

u64 memory_budget(const struct limits *limits, u64 requested)
{
    /* The rest is for the display and the driver, or for the host if the memory is the same. */
    u64 budget = limits->global_memory / 4 * (limits->shares_host_memory ? 2 : 3);
    return requested ? min64(requested, budget) : budget;
}

u64 device_rank(const struct limits *limits)
{
    /* Vendors count compute units differently, so memory is the better guide between cards. */
    u64 kind =
        limits->type == DEVICE_GPU ? 3 - limits->shares_host_memory : limits->type == DEVICE_CPU;
    if (limits->rasterizer)
        kind = 0;
    u64 size = kind > 1 ? limits->global_memory / MIB : 0;
    return kind << 48 | size << 24 | limits->compute_units;
}
