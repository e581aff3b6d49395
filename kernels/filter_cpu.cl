/* The filter for CPUs; see tiles.cl. A work-item takes a whole task. It transposes STAGE columns at
 * a time into vectors that stay in the first-level cache, and runs each row over just its own
 * range of them. */
#if GROUP == 1

struct stage {
    ulong8 words[MAX_WORDS][STAGE / 8];
    long8 slacks[STAGE / 8];
};

/* PoCL's popcount of a vector works on two words at a time; this uses the whole width. */
INLINE long8 count_bits(ulong8 x)
{
    return as_long8((ulong8)(popcount(x.s0), popcount(x.s1), popcount(x.s2), popcount(x.s3),
                             popcount(x.s4), popcount(x.s5), popcount(x.s6), popcount(x.s7)));
}

/* Tests the 32 staged columns from `c`. */
INLINE u32 test_columns(const u64 *mine, long slack, const struct stage *stage, u32 c, u32 words)
{
    ulong8 misses = 0;
#pragma unroll
    for (u32 v = 0; v < 4; v++) {
        long8 spare = stage->slacks[c / 8 + v] + slack;
#pragma unroll
        for (u32 w = 0; w < MAX_WORDS; w++)
            if (w < words)
                spare -= count_bits(stage->words[w][c / 8 + v] ^ mine[w]);
        /* A miss is negative, and sets all of the upper half. */
        misses |= as_ulong8(spare) & (ulong8)(1, 2, 4, 8, 16, 32, 64, 128) << (32 + 8 * v);
    }
    ulong4 four = misses.lo | misses.hi;
    ulong2 two = four.lo | four.hi;
    return ~(u32)((two.x | two.y) >> 32);
}

INLINE void flush(FILTER_PARAMETERS, const uint2 *queue, u32 length)
{
    u32 place = reserve_survivors(schedule, status, length);
    for (u32 i = 0; i < length && place != NONE; i++)
        survivors[place + i] = queue[i];
}

INLINE void filter_cpu(FILTER_PARAMETERS, u32 words)
{
    struct stage stage;
    uint2 queue[QUEUE];
    u32 queued = 0;
    for (u32 step = schedule.first_step + GLOBAL_ID; step < schedule.last_step;
         step += GLOBAL_SIZE) {
        for (struct task task = find_task(schedule, tile_starts, step); task.from < task.to;) {
            struct slice slice = next_slice(&task, tile_columns, tile_starts);
            for (u32 base = slice.low; base < slice.high; base += STAGE) {
                u32 end = min(base + STAGE, slice.high);
                for (u32 c = 0; c < ((end - base + 31) & ~31U); c++) {
                    ((long *)stage.slacks)[c] = slacks[base + c].y;
                    for (u32 w = 0; w < words; w++)
                        ((u64 *)stage.words[w])[c] = signatures[(size_t)(base + c) * words + w];
                }
                u32 end_row = min(slice.row + TILE_ROWS, schedule.entries);
                for (u32 row = slice.row; row < end_row; row++) {
                    uint2 range = (uint2)(max(ranges[row].x, base), min(ranges[row].y, end));
                    if (range.x >= range.y)
                        continue;
                    long slack = slacks[row].x;
                    u64 mine[MAX_WORDS];
                    for (u32 w = 0; w < words; w++)
                        mine[w] = signatures[(size_t)row * words + w];
                    for (u32 c = (range.x - base) & ~31U; base + c < range.y; c += 32) {
                        u32 hits = test_columns(mine, slack, &stage, c, words);
                        if (!hits)
                            continue;
                        for (hits &= range_mask(range, base + c); hits; hits &= hits - 1)
                            queue[queued++] = (uint2)(row, base + c + lowest_bit(hits));
                        if (queued > QUEUE - 32) {
                            flush(FILTER_ARGUMENTS, queue, queued);
                            queued = 0;
                        }
                    }
                }
            }
        }
    }
    flush(FILTER_ARGUMENTS, queue, queued);
}

#define DEFINE_FILTER(words)                                                                       \
    KERNEL filter_##words(LOCATIONS, FILTER_PARAMETERS)                                            \
    {                                                                                              \
        LOCATE_FILTER();                                                                           \
        filter_cpu(FILTER_ARGUMENTS, words);                                                       \
    }

DEFINE_FILTER(1)
DEFINE_FILTER(2)
DEFINE_FILTER(4)
DEFINE_FILTER(8)

#endif
