#include "link/task.h"

#define RANGES_PER_ROUND 256U /* between looks at the progress */

void *link_array(const struct link_task *task, u64 count, size_t size)
{
    return monitor_ok(task->monitor)
               ? store_allocate(task->store, count, size, &task->monitor->error)
               : NULL;
}

struct loop_round {
    struct link_loop loop;
    link_range_fn *fn;
    void *context;
    u64 first;
};

static void run_range(void *context, size_t item, size_t lane)
{
    const struct loop_round *round = context;
    u64 first = round->first + item * round->loop.grain;
    u64 last = min64(first + round->loop.grain, round->loop.items);
    round->fn(round->context, (struct link_range){(u32)first, (u32)last, (u32)lane});
}

bool link_for(const struct link_task *task, struct link_loop loop, link_range_fn *fn, void *context)
{
    struct loop_round round = {loop, fn, context, 0};
    while (round.first < loop.items && monitor_ok(task->monitor)) {
        u64 items = min64(loop.items - round.first, (u64)RANGES_PER_ROUND * loop.grain);
        pool_run_lanes(task->pool, pool_size(task->pool), divide_up(items, loop.grain), run_range,
                       &round);
        round.first += items;
        source_trim(task->source);
        store_trim(task->store);
        monitor_advance(task->monitor, "link",
                        task->share * loop.progress * (double)items / loop.items);
    }
    return monitor_ok(task->monitor);
}
