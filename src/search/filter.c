#include "search/filter.h"

#include "device/launch.h"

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
