#include "link/task.h"

#include "base/chunks.h"

#define RANGES_PER_ROUND 256U /* between looks at the progress */

void *link_array(const struct link_task *task, u64 count, size_t size)
{
    return monitor_ok(task->monitor)
               ? store_allocate(task->store, count, size, &task->monitor->error)
               : NULL;
}

struct range_call {
    const struct link_task *task;
    link_range_fn *fn;
    void *context;
};

static u64 run_range(void *context, struct chunk chunk)
{
    const struct range_call *call = context;
    call->fn(call->context, (struct link_range){(u32)chunk.first, (u32)chunk.last, chunk.lane});
    return 0;
}

static void drop_pages(void *context)
{
    const struct range_call *call = context;
    source_trim(call->task->source);
    store_trim(call->task->store);
}

bool link_for(const struct link_task *task, struct link_loop loop, link_range_fn *fn, void *context)
{
    return monitor_ok(task->monitor) &&
           loop_run((struct loop){task->pool, loop.items, loop.grain, .round = RANGES_PER_ROUND,
                                  drop_pages, task->monitor, "link", task->share * loop.progress},
                    run_range, &(struct range_call){task, fn, context}, &task->monitor->error);
}
