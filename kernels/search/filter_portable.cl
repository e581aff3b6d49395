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

/* Where counting a word's bits takes as long as four other steps, it pays to add words up first,
 * three at a time, into one of ones and one of twos (Harley and Seal). A signature is kept with
 * each adder's ones in place of its third word, since those of two signatures can be XORed. */
#define ADDERS (SLOW_POPCOUNT ? WORDS - 1 : 0)

INLINE void load_words(GLOBAL const u64 *signatures, u32 entry, u32 *words)
{
#pragma unroll
    for (u32 w = 0; w < WORDS; w++) {
        u64 word = signatures[(size_t)entry * WORDS + w];
        words[2 * w] = (u32)word;
        words[2 * w + 1] = (u32)(word >> 32);
        if (w > 0 && w <= ADDERS)
            words[2 * w] ^= words[2 * w - 1] ^ words[2 * w - 2];
    }
}

INLINE u32 carries(u32 first, u32 second, u32 sum)
{
    return (first & second) | ((first | second) & ~sum);
}

/* Three words of twos are added up in the same way. */
INLINE int count_differences(const u32 *mine, LOCAL const u32 *theirs)
{
    u32 ones = mine[0] ^ theirs[0];
    u32 twos[WORDS];
#pragma unroll
    for (u32 a = 0; a < ADDERS; a++) {
        u32 sum = mine[2 * a + 2] ^ theirs[2 * a + 2];
        twos[a] = carries(ones, mine[2 * a + 1] ^ theirs[2 * a + 1], sum);
        ones = sum;
    }
    u32 count = popcount(ones);
#pragma unroll
    for (u32 a = 0; a + 3 <= ADDERS; a += 3) {
        u32 sum = twos[a] ^ twos[a + 1] ^ twos[a + 2];
        count += 2 * popcount(sum) + 4 * popcount(carries(twos[a], twos[a + 1], sum));
    }
#pragma unroll
    for (u32 a = ADDERS / 3 * 3; a < ADDERS; a++)
        count += 2 * popcount(twos[a]);
#pragma unroll
    for (u32 w = 2 * ADDERS + 1; w < 2 * WORDS; w++)
        count += popcount(mine[w] ^ theirs[w]);
    return (int)count;
}

INLINE u32 test_columns(const u32 *mine, int slack, LOCAL const u32 *staged,
                        LOCAL const int *staged_slacks)
{
    u32 misses = 0;
#pragma unroll 8
    for (u32 c = 32; c-- > 0;) {
        int spare = slack + staged_slacks[c] - count_differences(mine, staged + c * 2 * WORDS);
        misses = misses << 1 | (u32)spare >> 31;
    }
    return ~misses;
}

KERNEL filter(struct filtering f)
{
    LOCAL u32 staged[STAGE * 2 * WORDS] __attribute__((aligned(16)));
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
            u32 mine[2 * WORDS];
            load_words(f.row_signatures, row, mine);

            for (u32 base = slice.low; base < slice.high; base += STAGE) {
                u32 count = min((slice.high - base + 31) & ~31U, (u32)STAGE);
                for (u32 i = LOCAL_ID; i < count; i += GROUP) {
                    u32 words[2 * WORDS];
                    load_words(f.column_signatures, base + i, words);
#pragma unroll
                    for (u32 w = 0; w < 2 * WORDS; w++)
                        staged[i * 2 * WORDS + w] = words[w];
                    staged_slacks[i] = f.column_slacks[base + i].y;
                }
                SYNC();
                for (u32 c = 0; c < count; c += 32) {
                    if (max(base + c, range.x) >= min(base + c + 32, range.y))
                        continue;
                    u32 hits =
                        test_columns(mine, slack, staged + c * 2 * WORDS, staged_slacks + c) &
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
