#include "index/work.h"

#include "base/chunks.h"
#include "device/meter.h"

#define LEAST_STEP_BYTES (2 * KIB) /* about 20 microseconds */
#define MOST_STEP_BYTES (128 * KIB)
#define ROUND_STEPS 8 /* for each thread */

u64 step_for(u64 items, u64 bytes)
{
    u64 share = clamp64(bytes / (4 * (u64)POOL_MAX_THREADS), LEAST_STEP_BYTES, MOST_STEP_BYTES);
    return max64(share / (bytes / max64(items, 1) + 8), 1);
}

struct work_call {
    struct work_loop loop;
    struct tokenizer (*tokenizers)[2]; /* for each lane */
};

static u64 take_step(void *context, struct chunk chunk)
{
    const struct work_call *call = context;
    struct work_lane lane = {call->tokenizers[chunk.lane], chunk.lane, chunk.error};
    return call->loop.run(call->loop.context, &lane, chunk.first, chunk.last);
}

static void rest(void *context)
{
    const struct work_call *call = context;
    call->loop.rest(call->loop.context);
}

bool work_run(const struct work *work, struct work_loop loop)
{
    bool is_long = loop.items / loop.step > 4 * (u64)POOL_MAX_THREADS;
    struct pool *own = !work->pool && is_long ? pool_create(POOL_MAX_THREADS) : NULL;
    struct pool *pool = own ? own : work->pool;
    struct tokenizer tokenizers[POOL_MAX_THREADS][2] = {0};
    bool ok = loop_run((struct loop){pool, loop.items, loop.step,
                                     .round = loop.rest ? (u64)ROUND_STEPS * pool_size(pool) : 0,
                                     loop.rest ? rest : NULL, work->monitor,
                                     phase_names[PHASE_INDEX], loop.progress},
                       take_step, &(struct work_call){loop, tokenizers}, work->error);
    for (u32 i = 0; i < 2 * POOL_MAX_THREADS; i++)
        tokenizer_free(&tokenizers[i / 2][i % 2]);
    pool_destroy(own);
    return ok;
}
