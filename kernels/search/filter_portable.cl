/* The filter for any GPU; see tiles.cl. A work-item keeps one row's signature in registers, and the
 * group stages STAGE columns at a time in local memory. Survivors are queued there too, and flushed
 * with one global atomic. */
#include "search/sign.cl"
#include "search/tiles.cl"

#if GROUP > 1

struct survivor_queue {
    uint2 items[QUEUE];
    u32 length; /* may pass QUEUE: the excess went straight to global memory */
    u32 flushed;
    u32 place;
};

INLINE void enqueue(struct filtering f, LOCAL struct survivor_queue *queue, u32 row, u32 column,
                    u32 hits)
{
    u32 at = atomic_add(&queue->length, popcount(hits));
    for (; hits && at < QUEUE; hits &= hits - 1)
        queue->items[at++] = (uint2)(row, column + lowest_bit(hits));
    if (hits) {
        at = reserve_survivors(f, popcount(hits));
        for (; hits && at != NONE; hits &= hits - 1)
            f.survivors[at++] = (uint2)(row, column + lowest_bit(hits));
    }
}

/* Empties the queue if it holds `least` or more. A barrier must come before the next enqueue. */
INLINE void flush(struct filtering f, LOCAL struct survivor_queue *queue, u32 least)
{
    SYNC();
    if (LOCAL_ID == 0) {
        queue->flushed = 0;
        if (queue->length >= least) {
            u32 length = min(queue->length, (u32)QUEUE);
            queue->place = reserve_survivors(f, length);
            queue->flushed = queue->place == NONE ? 0 : length;
            queue->length = 0;
        }
    }
    SYNC();
    for (u32 i = LOCAL_ID; i < queue->flushed; i += GROUP)
        f.survivors[queue->place + i] = queue->items[i];
}

INLINE u32 test_columns(const u64 *mine, int slack, LOCAL const u64 *staged,
                        LOCAL const int *staged_slacks)
{
    u32 misses = 0;
#pragma unroll 8
    for (u32 c = 32; c-- > 0;) {
        int spare = slack + staged_slacks[c];
#pragma unroll
        for (u32 w = 0; w < WORDS; w++)
            spare -= (int)popcount(mine[w] ^ staged[c * WORDS + w]);
        misses = misses << 1 | (u32)spare >> 31;
    }
    return ~misses;
}

KERNEL filter(struct filtering f)
{
    LOCAL u64 staged[STAGE * WORDS] __attribute__((aligned(16)));
    LOCAL int staged_slacks[STAGE] __attribute__((aligned(16)));
    LOCAL struct survivor_queue shared_queue;
    LOCAL struct survivor_queue *queue = &shared_queue;
    if (LOCAL_ID == 0)
        queue->length = 0;
    for (u32 step = f.first_step + GROUP_ID; step < f.last_step; step += GROUPS) {
        for (struct task task = find_task(f, step); task.from < task.to;) {
            struct slice slice = next_slice(f.tiles, &task);
            u32 row = min(slice.row + LOCAL_ID, f.tiles.rows - 1);
            uint2 range = row == slice.row + LOCAL_ID ? f.tiles.ranges[row] : (uint2)(0, 0);
            range = (uint2)(max(range.x, slice.low), min(range.y, slice.high));
            int slack = f.row_slacks[row].x;
            u64 mine[WORDS];
#pragma unroll
            for (u32 w = 0; w < WORDS; w++)
                mine[w] = f.row_signatures[(size_t)row * WORDS + w];

            for (u32 base = slice.low; base < slice.high; base += STAGE) {
                u32 count = min((slice.high - base + 31) & ~31U, (u32)STAGE);
                for (u32 i = LOCAL_ID; i < count * WORDS; i += GROUP)
                    staged[i] = f.column_signatures[(size_t)base * WORDS + i];
                for (u32 i = LOCAL_ID; i < count; i += GROUP)
                    staged_slacks[i] = f.column_slacks[base + i].y;
                SYNC();
                for (u32 c = 0; c < count; c += 32) {
                    if (max(base + c, range.x) >= min(base + c + 32, range.y))
                        continue;
                    u32 hits = test_columns(mine, slack, staged + c * WORDS, staged_slacks + c) &
                               range_mask(range, base + c);
                    if (hits)
                        enqueue(f, queue, row, base + c, hits);
                }
                flush(f, queue, QUEUE / 4);
            }
        }
    }
    flush(f, queue, 1);
}

#endif
