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

static void make_tasks(const struct batcher *batcher, struct filtering *f)
{
    struct device *device = batcher->search->device;
    f->survivors = batcher->matches.pairs;
    f->counters = batcher->counters;
    f->capacity = batcher->matches.count;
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
    struct batcher batcher = {&(struct search){.device = device}, words_zeroed(device, COUNT_WORDS),
                              .matches = {buffer_new(device, MIB, sizeof(uint2)), .count = MIB}};
    make_tasks(&batcher, &f);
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
    struct filter_job filter_job;
};

static void filter_steps(void *context, u32 first_step, u32 last_step)
{
    struct filter_run *run = context;
    run->filter_job.filtering.first_step = first_step;
    run->filter_job.filtering.last_step = last_step;
    launch_filter(run->device, run->filter_job.plan, &run->filter_job.filtering);
}

static void verify(void *context, u32 count)
{
    const struct filter_run *run = context;
    run->filter_job.verify(run->filter_job.context, count);
}

void filter_tiles(struct batcher *batcher, struct filter_job filter_job, double from, double to)
{
    if (filter_job.filtering.tiles.work == 0 || !batcher_goes_on(batcher))
        return;
    make_tasks(batcher, &filter_job.filtering);
    struct filter_run run = {batcher->search->device, filter_job};
    batcher_run(batcher,
                (struct batch_plan){filter_job.filtering.tasks, filter_job.plan->ms,
                                    filter_job.plan->survivors, filter_steps, verify, &run, 1},
                from, to);
}
