#include "index/work.h"

#include "device/meter.h"

#define LEAST_STEP_BYTES (2 * KIB) /* about 20 microseconds */
#define MOST_STEP_BYTES (128 * KIB)
#define ROUND_STEPS 8 /* for each thread */

struct work_round {
    const struct work_loop *loop;
    u64 first;
    struct work_lane *lanes;
};

u64 step_for(u64 items, u64 bytes)
{
    u64 share = clamp64(bytes / (4 * (u64)POOL_MAX_THREADS), LEAST_STEP_BYTES, MOST_STEP_BYTES);
    return max64(share / (bytes / max64(items, 1) + 8), 1);
}

static void take_step(void *context, size_t item, size_t number)
{
    const struct work_round *round = context;
    const struct work_loop *loop = round->loop;
    struct work_lane *lane = &round->lanes[number];
    u64 first = round->first + item * loop->step;
    if (lane->error.status != SSJOIN_OK)
        return;
    lane->failed_at = first;
    loop->run(loop->context, lane, first, min64(first + loop->step, loop->items));
}

static bool gather_errors(const struct work_lane *lanes, u32 count, ssjoin_error *error)
{
    const struct work_lane *failed = NULL;
    for (const struct work_lane *lane = lanes; lane < lanes + count; lane++)
        if (lane->error.status != SSJOIN_OK && (!failed || lane->failed_at < failed->failed_at))
            failed = lane;
    return !failed || error_copy(error, &failed->error);
}

bool work_run(const struct work *work, struct work_loop loop)
{
    u64 steps = divide_up(loop.items, loop.step);
    struct pool *own =
        !work->pool && steps > 4 * (u64)POOL_MAX_THREADS ? pool_create(POOL_MAX_THREADS) : NULL;
    struct pool *pool = own ? own : work->pool;
    u32 count = (u32)min64(min64(pool_size(pool), POOL_MAX_THREADS), steps);
    struct work_lane lanes[POOL_MAX_THREADS];
    for (u32 i = 0; i < count; i++)
        lanes[i] = (struct work_lane){.number = i};
    bool ok = true;
    for (u64 done = 0, some; ok && done < steps; done += some) {
        some = loop.rest ? min64(steps - done, (u64)ROUND_STEPS * count) : steps;
        pool_run_lanes(pool, count, some, take_step,
                       &(struct work_round){&loop, done * loop.step, lanes});
        ok = gather_errors(lanes, count, work->error);
        if (loop.rest)
            loop.rest(loop.context);
        if (ok && work->monitor)
            ok = monitor_advance(work->monitor, phase_names[PHASE_INDEX],
                                 loop.progress * (double)some / (double)steps);
    }
    for (u32 i = 0; i < 2 * count; i++)
        tokenizer_free(&lanes[i / 2].tokenizers[i % 2]);
    pool_destroy(own);
    return ok;
}
