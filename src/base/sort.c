#include "base/sort.h"

#include "base/chunks.h"

#define DIGIT_BITS 11 /* whose counters fit a first-level cache */

struct radix_pass {
    struct keyed *in;
    struct keyed *out;
    u32 shift;
    u32 mask;
    size_t places[POOL_MAX_THREADS][1U << DIGIT_BITS]; /* for each chunk and digit */
};

static u64 count_digits(void *context, struct chunk chunk)
{
    struct radix_pass *pass = context;
    const u32 shift = pass->shift;
    const u32 mask = pass->mask;
    size_t *counts = memset(pass->places[chunk.number], 0, (mask + 1) * sizeof *counts);
    for (u64 i = chunk.first; i < chunk.last; i++)
        counts[pass->in[i].key >> shift & mask]++;
    return 0;
}

static u64 scatter(void *context, struct chunk chunk)
{
    struct radix_pass *pass = context;
    const u32 shift = pass->shift;
    const u32 mask = pass->mask;
    size_t *places = pass->places[chunk.number];
    for (u64 i = chunk.first; i < chunk.last; i++)
        pass->out[places[pass->in[i].key >> shift & mask]++] = pass->in[i];
    return 0;
}

struct keyed *sort_keyed(struct pool *pool, struct keyed *items, struct keyed *spare, size_t count,
                         u32 from, u32 to)
{
    if (from >= to)
        return items;
    struct chunks chunks =
        chunks_of(pool, count, max64(count / POOL_MAX_THREADS + 1, CHUNK_RECORDS));
    u32 width = (u32)divide_up(to - from, divide_up(to - from, DIGIT_BITS));
    struct radix_pass pass;
    pass.in = items;
    pass.out = spare;
    for (pass.shift = from; pass.shift < to; pass.shift += width) {
        pass.mask = (1U << min64(width, to - pass.shift)) - 1;
        chunks_run(&chunks, count_digits, &pass);
        size_t place = 0;
        for (u32 digit = 0; digit <= pass.mask; digit++) {
            for (u32 chunk = 0; chunk < chunks.count; chunk++) {
                size_t some = pass.places[chunk][digit];
                pass.places[chunk][digit] = place;
                place += some;
            }
        }
        chunks_run(&chunks, scatter, &pass);
        struct keyed *sorted = pass.out;
        pass.out = pass.in;
        pass.in = sorted;
    }
    return pass.in;
}
