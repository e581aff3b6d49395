/* The filter for CPUs; see tiles.cl. A work-item takes a whole task. It transposes STAGE columns at
 * a time into vectors that stay in the first-level cache, and runs each row over just its own
 * range of them. */
#include "search/sign.cl"
#include "search/tiles.cl"

#if GROUP == 1

struct stage {
    ulong8 words[WORDS][STAGE / 8];
    long8 slacks[STAGE / 8];
};

/* PoCL's popcount of a vector works on two words at a time; this uses the whole width. */
INLINE long8 count_bits(ulong8 x)
{
    return as_long8((ulong8)(popcount(x.s0), popcount(x.s1), popcount(x.s2), popcount(x.s3),
                             popcount(x.s4), popcount(x.s5), popcount(x.s6), popcount(x.s7)));
}

/* Tests the 32 staged columns from `c`. */
INLINE u32 test_columns(const u64 *mine, long slack, const struct stage *stage, u32 c)
{
    ulong8 misses = 0;
#pragma unroll
    for (u32 v = 0; v < 4; v++) {
        long8 spare = stage->slacks[c / 8 + v] + slack;
#pragma unroll
        for (u32 w = 0; w < WORDS; w++)
            spare -= count_bits(stage->words[w][c / 8 + v] ^ mine[w]);
        /* A miss is negative, and sets all of the upper half. */
        misses |= as_ulong8(spare) & (ulong8)(1, 2, 4, 8, 16, 32, 64, 128) << (32 + 8 * v);
    }
    ulong4 four = misses.lo | misses.hi;
    ulong2 two = four.lo | four.hi;
    return ~(u32)((two.x | two.y) >> 32);
}

INLINE void flush(struct filtering f, const uint2 *queue, u32 length)
{
    u32 place = reserve_survivors(f, length);
    for (u32 i = 0; i < length && place != NONE; i++)
        f.survivors[place + i] = queue[i];
}

KERNEL filter(struct filtering f)
{
    struct stage stage;
    uint2 queue[QUEUE];
    u32 queued = 0;
    for (u32 step = f.first_step + GLOBAL_ID; step < f.last_step; step += GLOBAL_SIZE) {
        for (struct task task = find_task(f, step); task.from < task.to;) {
            struct slice slice = next_slice(f.tiles, &task);
            for (u32 base = slice.low; base < slice.high; base += STAGE) {
                u32 end = min(base + STAGE, slice.high);
                for (u32 c = 0; c < ((end - base + 31) & ~31U); c++) {
                    ((long *)stage.slacks)[c] = f.column_slacks[base + c].y;
                    for (u32 w = 0; w < WORDS; w++)
                        ((u64 *)stage.words[w])[c] =
                            f.column_signatures[(size_t)(base + c) * WORDS + w];
                }
                u32 end_row = min(slice.row + TILE_ROWS, f.tiles.rows);
                for (u32 row = slice.row; row < end_row; row++) {
                    uint2 range =
                        (uint2)(max(f.tiles.ranges[row].x, base), min(f.tiles.ranges[row].y, end));
                    if (range.x >= range.y)
                        continue;
                    long slack = f.row_slacks[row].x;
                    u64 mine[WORDS];
                    for (u32 w = 0; w < WORDS; w++)
                        mine[w] = f.row_signatures[(size_t)row * WORDS + w];
                    for (u32 c = (range.x - base) & ~31U; base + c < range.y; c += 32) {
                        u32 hits = test_columns(mine, slack, &stage, c);
                        if (!hits)
                            continue;
                        for (hits &= range_mask(range, base + c); hits; hits &= hits - 1)
                            queue[queued++] = (uint2)(row, base + c + lowest_bit(hits));
                        if (queued > QUEUE - 32) {
                            flush(f, queue, queued);
                            queued = 0;
                        }
                    }
                }
            }
        }
    }
    flush(f, queue, queued);
}

#endif
