#include "base/chunks.h"

struct loop {
    struct chunks *chunks;
    chunk_fn *fn;
    void *context;
};

struct chunks chunks_of(struct pool *pool, u64 items, u64 least)
{
    return (struct chunks){pool, items, .count = (u32)clamp64(items / least, 1, MAX_CHUNKS)};
}

static void run_chunk(void *context, size_t number)
{
    const struct loop *loop = context;
    struct chunks *s = loop->chunks;
    s->before[number] = loop->fn(loop->context, (struct chunk){s->items * number / s->count,
                                                               s->items * (number + 1) / s->count,
                                                               s->before[number], (u32)number});
}

u64 chunks_run(struct chunks *chunks, chunk_fn *fn, void *context)
{
    u64 sum = 0;
    pool_run(chunks->pool, chunks->count, run_chunk, &(struct loop){chunks, fn, context});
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
