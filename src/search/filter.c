#include "search/filter.h"

#include <math.h>

#include "device/primitives.h"

struct tiles tiles_over(struct device *device, struct buffer *ranges, u32 rows)
{
    struct tiles tiles = {.ranges = ranges, .rows = rows};
    tiles.count = (u32)divide_up(rows, device->tuning.tile_rows);
    tiles.columns = words_new(device, tiles.count);
    tiles.starts = buffer_new(device, tiles.count + (u64)1, sizeof(u64));
    LAUNCH(device, measure_tiles, (u64)tiles.count * device->tuning.group, .tiles = tiles);
    scan64(device, tiles.starts, tiles.count);
    tiles.work = buffer_read64(device, tiles.starts, tiles.count);
    return tiles;
}

void tiles_free(struct device *device, struct tiles *tiles)
{
    BUFFERS_FREE(device, &tiles->ranges, &tiles->columns, &tiles->starts);
}

bool filter_is_ready(struct device *device, const struct plan *plan)
{
    return !plan->tensor || device_try_tensor(device, PROGRAM_tensor + plan->width - 1);
}

void filter_adapt_slacks(struct device *device, const struct plan *plan, struct buffer *signatures,
                         struct buffer *slacks, u32 count)
{
    if (plan->tensor)
        launch_range(device, KERNEL_count_needs + plan->width - 1, 0, count, 1,
                     ARGUMENTS(count_needs, 1, .signatures = signatures, .slacks = slacks));
}

static void make_tasks(const struct courier *courier, struct filtering *f)
{
    struct device *device = courier->search->device;
    f->survivors = courier->matches.pairs;
    f->counters = courier->counters;
    f->capacity = courier->matches.count;
    /* Several tasks for each group, and none that could overflow the survivor array alone. */
    u64 groups = device_width(device) / device->tuning.group;
    u64 size = clamp64(f->tiles.work / (8 * groups), 256, 8192);
    size = clamp64(f->capacity / min64(device->tuning.tile_rows, f->tiles.rows), 1, size);
    if (divide_up(f->tiles.work, size) > MAX_STEPS)
        device_out_of_memory(device, "too many tasks at once");
    f->tasks = (u32)divide_up(f->tiles.work, size);
    f->task_size = (u32)size;
    f->stride = scattering_stride(f->tasks);
}

void launch_filter(struct device *device, const struct plan *plan,
                   const struct filtering *filtering)
{
    u64 items = (u64)(filtering->last_step - filtering->first_step) * device->tuning.group;
    if (plan->tensor)
        launch_once(device, KERNEL_filter_tensor + plan->width - 1, items,
                    ARGUMENTS(filter_tensor, 0, .f = *filtering));
    else
        launch_once(device, KERNEL_filter + plan->width, items,
                    ARGUMENTS(filter, 0, .f = *filtering));
}

static void write_whole_ranges(const void *columns, u64 offset, u64 size, void *out)
{
    for (u64 i = 0; i < size / sizeof(u32); i++)
        ((u32 *)out)[i] = (offset / sizeof(u32) + i) % 2 ? *(const u32 *)columns : 0;
}

double filter_time(struct device *device, bool tensor, u32 rows)
{
    struct plan plan = {.tensor = tensor, .width = SKETCH_WIDTH};
    struct buffer *signatures = words_zeroed(device, (rows + PADDING) * (2U << plan.width));
    struct buffer *slacks = padded_new(device, rows, 2);
    words_fill(device, slacks, 0, 2 * (u64)rows, (u32)-2);
    filter_adapt_slacks(device, &plan, signatures, slacks, rows);
    struct upload ranges = {buffer_new(device, rows, sizeof(uint2)), rows * sizeof(uint2),
                            write_whole_ranges, .source = &rows};
    device_upload(device, &ranges);
    struct filtering f = {tiles_over(device, ranges.buffer, rows), signatures, slacks, signatures,
                          .column_slacks = slacks};
    struct courier courier = {&(struct search){.device = device}, words_zeroed(device, COUNT_WORDS),
                              .matches = {buffer_new(device, MIB, sizeof(uint2)), .count = MIB}};
    make_tasks(&courier, &f);
    f.last_step = f.tasks;
    /* The first run also loads the program, and wakes the clocks. */
    double least = INFINITY;
    for (u32 run = 0; run < 3; run++) {
        double start = now_ms();
        launch_filter(device, &plan, &f);
        device_finish(device);
        least = fmin(least, now_ms() - start);
    }
    return least;
}

struct filter_run {
    struct device *device;
    struct sifting sifting;
};

static void filter_steps(void *context, u32 first_step, u32 last_step)
{
    struct filter_run *run = context;
    run->sifting.filtering.first_step = first_step;
    run->sifting.filtering.last_step = last_step;
    launch_filter(run->device, run->sifting.plan, &run->sifting.filtering);
}

static void verify(void *context, u32 count)
{
    const struct filter_run *run = context;
    run->sifting.verify(run->sifting.context, count);
}

void filter_tiles(struct courier *courier, struct sifting sifting, double from, double to)
{
    if (sifting.filtering.tiles.work == 0 || !courier_goes_on(courier))
        return;
    make_tasks(courier, &sifting.filtering);
    struct filter_run run = {courier->search->device, sifting};
    courier_run(courier,
                (struct errand){sifting.filtering.tasks, sifting.plan->ms, sifting.plan->survivors,
                                filter_steps, verify, &run, 1},
                from, to);
}
