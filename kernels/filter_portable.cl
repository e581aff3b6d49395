/* The filter for any GPU; see tiles.cl. A work-item keeps one row's signature in registers, and the
 * group stages STAGE columns at a time in local memory. Survivors are queued there too, and flushed
 * with one global atomic. */
#if GROUP > 1

struct survivor_queue {
    uint2 items[QUEUE];
    u32 length; /* may pass QUEUE: the excess went straight to global memory */
    u32 flushed;
    u32 place;
};

INLINE void enqueue(FILTER_PARAMETERS, __local struct survivor_queue *queue, u32 row, u32 column,
                    u32 hits)
{
    u32 at = atomic_add(&queue->length, popcount(hits));
    for (; hits && at < QUEUE; hits &= hits - 1)
        queue->items[at++] = (uint2)(row, column + lowest_bit(hits));
    if (hits) {
        at = reserve_survivors(schedule, status, popcount(hits));
        for (; hits && at != NONE; hits &= hits - 1)
            survivors[at++] = (uint2)(row, column + lowest_bit(hits));
    }
}

/* Empties the queue if it holds `least` or more. A barrier must come before the next enqueue. */
INLINE void flush(FILTER_PARAMETERS, __local struct survivor_queue *queue, u32 least)
{
    SYNC();
    if (LOCAL_ID == 0) {
        queue->flushed = 0;
        if (queue->length >= least) {
            u32 length = min(queue->length, (u32)QUEUE);
            queue->place = reserve_survivors(schedule, status, length);
            queue->flushed = queue->place == NONE ? 0 : length;
            queue->length = 0;
        }
    }
    SYNC();
    for (u32 i = LOCAL_ID; i < queue->flushed; i += GROUP)
        survivors[queue->place + i] = queue->items[i];
}

INLINE u32 test_columns(const u64 *mine, int slack, __local const u64 *staged,
                        __local const int *staged_slacks, u32 words)
{
    u32 misses = 0;
#pragma unroll 8
    for (u32 c = 32; c-- > 0;) {
        int spare = slack + staged_slacks[c];
#pragma unroll
        for (u32 w = 0; w < MAX_WORDS; w++)
            if (w < words)
                spare -= (int)popcount(mine[w] ^ staged[c * words + w]);
        misses = misses << 1 | (u32)spare >> 31;
    }
    return ~misses;
}

INLINE void filter_portable(FILTER_PARAMETERS, u32 words, __local u64 *staged,
                            __local int *staged_slacks, __local struct survivor_queue *queue)
{
    if (LOCAL_ID == 0)
        queue->length = 0;
    for (u32 step = schedule.first_step + GROUP_ID; step < schedule.last_step; step += GROUPS) {
        for (struct task task = find_task(schedule, tile_starts, step); task.from < task.to;) {
            struct slice slice = next_slice(&task, tile_columns, tile_starts);
            u32 row = min(slice.row + LOCAL_ID, schedule.entries - 1);
            uint2 range = row == slice.row + LOCAL_ID ? ranges[row] : (uint2)(0, 0);
            range = (uint2)(max(range.x, slice.low), min(range.y, slice.high));
            int slack = slacks[row].x;
            u64 mine[MAX_WORDS];
#pragma unroll
            for (u32 w = 0; w < MAX_WORDS; w++)
                mine[w] = w < words ? signatures[(size_t)row * words + w] : 0;

            for (u32 base = slice.low; base < slice.high; base += STAGE) {
                u32 count = min((slice.high - base + 31) & ~31U, (u32)STAGE);
                for (u32 i = LOCAL_ID; i < count * words; i += GROUP)
                    staged[i] = signatures[(size_t)base * words + i];
                for (u32 i = LOCAL_ID; i < count; i += GROUP)
                    staged_slacks[i] = slacks[base + i].y;
                SYNC();
                for (u32 c = 0; c < count; c += 32) {
                    if (max(base + c, range.x) >= min(base + c + 32, range.y))
                        continue;
                    u32 hits =
                        test_columns(mine, slack, staged + c * words, staged_slacks + c, words) &
                        range_mask(range, base + c);
                    if (hits)
                        enqueue(FILTER_ARGUMENTS, queue, row, base + c, hits);
                }
                flush(FILTER_ARGUMENTS, queue, QUEUE / 4);
            }
        }
    }
    flush(FILTER_ARGUMENTS, queue, 1);
}

#define DEFINE_FILTER(words)                                                                       \
    KERNEL filter_##words(LOCATIONS, FILTER_PARAMETERS)                                            \
    {                                                                                              \
        LOCATE_FILTER();                                                                           \
        __local u64 staged[STAGE * words] __attribute__((aligned(16)));                            \
        __local int staged_slacks[STAGE] __attribute__((aligned(16)));                             \
        __local struct survivor_queue queue;                                                       \
        filter_portable(FILTER_ARGUMENTS, words, staged, staged_slacks, &queue);                   \
    }

DEFINE_FILTER(1)
DEFINE_FILTER(2)
DEFINE_FILTER(4)
DEFINE_FILTER(8)

#endif
