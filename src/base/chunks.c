#include "base/chunks.h"

struct loop_lane {
    u64 chunk; /* its latest */
    ssjoin_error error;
};

struct loop_round {
    const struct loop *loop;
    chunk_fn *fn;
    void *context;
    u64 first_chunk;
    struct loop_lane *lanes;
};

static void run_chunk(void *context, size_t item, size_t lane_number)
{
    const struct loop_round *round = context;
    const struct loop *loop = round->loop;
    struct loop_lane *lane = &round->lanes[lane_number];
    if (lane->error.status != SSJOIN_OK)
        return;
    u64 number = lane->chunk = round->first_chunk + item;
    u64 first = number * loop->grain;
    u64 sum =
        round->fn(round->context, (struct chunk){first, min64(first + loop->grain, loop->items),
                                                 loop->sums ? loop->sums[number] : 0, (u32)number,
                                                 (u32)lane_number, &lane->error});
    if (loop->sums)
        loop->sums[number] = sum;
}

static bool gather_errors(const struct loop_lane *lanes, u32 count, ssjoin_error *error)
{
    const struct loop_lane *failed = NULL;
    for (const struct loop_lane *lane = lanes; lane < lanes + count; lane++)
        if (lane->error.status != SSJOIN_OK && (!failed || lane->chunk < failed->chunk))
            failed = lane;
    return !failed || error_copy(error, &failed->error);
}

bool loop_run(struct loop loop, chunk_fn *fn, void *context, ssjoin_error *error)
{
    u64 chunks = divide_up(loop.items, loop.grain);
    u32 threads = (u32)min64(min64(pool_size(loop.pool), POOL_MAX_THREADS), chunks);
    struct loop_lane lanes[POOL_MAX_THREADS];
    for (u32 i = 0; i < threads; i++)
        lanes[i] = (struct loop_lane){0};
    struct loop_round round = {&loop, fn, context, 0, lanes};
    bool ok = true;
    for (u64 some; ok && round.first_chunk < chunks; round.first_chunk += some) {
        some = min64(chunks - round.first_chunk, loop.round ? loop.round : chunks);
        pool_run_lanes(loop.pool, threads, some, run_chunk, &round);
        ok = gather_errors(lanes, threads, error);
        if (loop.rest)
            loop.rest(context);
        if (ok && loop.monitor)
            ok = monitor_advance(loop.monitor, loop.phase,
                                 loop.progress * (double)some / (double)chunks);
    }
    return ok;
}

struct chunks chunks_of(struct pool *pool, u64 items, u64 least)
{
    u64 grain = max64(divide_up(items, clamp64(items / least, 1, (u64)MAX_CHUNKS)), 1);
    return (struct chunks){pool, items, grain, .count = (u32)divide_up(items, grain)};
}

u64 chunks_run(struct chunks *chunks, chunk_fn *fn, void *context)
{
    u64 sum = 0;
    loop_run((struct loop){chunks->pool, chunks->items, chunks->grain, .sums = chunks->before}, fn,
             context, NULL);
    for (u32 i = 0; i < chunks->count; i++) {
        u64 own = chunks->before[i];
        chunks->before[i] = sum;
        sum += own;
    }
    return sum;
}

u64 chunks_once(struct pool *pool, u64 items, u64 least, chunk_fn *fn, void *context)
{
    struct chunks chunks = chunks_of(pool, items, least);
    return chunks_run(&chunks, fn, context);
}
