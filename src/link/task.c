#include "link/task.h"

#include <inttypes.h>

#include "base/chunks.h"

/* What a link may take under any limit: mostly tables of a fixed size, some for each thread. */
#define LEAST_MEMORY (32 * MIB)
#define LANE_MEMORY (4 * MIB)
#define RANGES_PER_ROUND 256U /* between looks at the progress */

/* A front end keeps up to half of its limit for the tables. */
static bool refuse(const struct link_task *task, u64 need)
{
    return error_set(&task->monitor->error, SSJOIN_ERROR_MEMORY,
                     "a link of these %" PRIu32 " records needs about %" PRIu64
                     " MiB of memory beside its input, and the limit leaves it %" PRIu64
                     "; set --max-memory (max_memory) to %" PRIu64
                     "M, or link fewer rows or columns",
                     task->source->records, need / MIB, task->store->budget / MIB, 2 * need / MIB);
}

bool reserve_memory(struct link_task *task, u64 need)
{
    u64 least = LEAST_MEMORY + pool_size(task->pool) * LANE_MEMORY;
    task->need = task->store->held + need + least / 2;
    task->store->budget = max64(task->store->budget, max64(task->options->max_memory, least));
    return task->need <= task->store->budget || refuse(task, task->need);
}

void *link_array(const struct link_task *task, u64 count, size_t size)
{
    u64 held = task->store->held + count * size;
    if (monitor_ok(task->monitor) && held > task->store->budget)
        refuse(task, max64(held, task->need + count * size));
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
