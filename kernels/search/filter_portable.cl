/* The filter for any GPU; see tiles.cl. A work-item keeps one row's signature in registers, and the
 * group stages STAGE columns at a time in local memory. One global atomic finds room for all of a
 * stage's survivors. */
#include "search/sign.cl"
#include "search/tiles.cl"

#if GROUP > 1

struct stage_hits {
    u32 masks[STAGE / 32][GROUP]; /* of each 32 columns, for each row */
    u32 count;
    u32 place;
};

/* Takes the corner of this item's masks, and how many bits those have. */
INLINE void write_survivors(struct filtering f, LOCAL struct stage_hits *hits, uint2 corner,
                            u32 count)
{
    u32 at = count ? atomic_add(&hits->count, count) : 0;
    SYNC();
    if (LOCAL_ID == 0) {
        hits->place = hits->count ? reserve_survivors(f, hits->count) : NONE;
        hits->count = 0;
    }
    SYNC();
    count = hits->place == NONE ? 0 : count;
    at += hits->place;
    ROLLED
    for (u32 word = 0; count; word++) {
        ROLLED
        for (u32 mask = hits->masks[word][LOCAL_ID]; mask; mask &= mask - 1, count--)
            f.survivors[at++] = corner + (uint2)(0, 32 * word + lowest_bit(mask));
    }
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

INLINE int count_differences(const u32 *mine, LOCAL const u32 *theirs)
{
    u32 ones = mine[0] ^ theirs[0];
    u32 twos = 0;
#pragma unroll
    for (u32 w = 1; w < 2 * ADDERS; w += 2) {
        u32 second = mine[w] ^ theirs[w];
        u32 sum = mine[w + 1] ^ theirs[w + 1];
        twos += popcount((ones & second) | ((ones | second) & ~sum));
        ones = sum;
    }
    u32 count = popcount(ones) + 2 * twos;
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
    LOCAL struct stage_hits hits;
    if (LOCAL_ID == 0)
        hits.count = 0;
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
                u32 found = 0;
                for (u32 c = 0; c < count; c += 32) {
                    u32 mask = 0;
                    if (max(base + c, range.x) < min(base + c + 32, range.y))
                        mask =
                            test_columns(mine, slack, staged + c * 2 * WORDS, staged_slacks + c) &
                            range_mask(range, base + c);
                    hits.masks[c / 32][LOCAL_ID] = mask;
                    found += popcount(mask);
                }
                write_survivors(f, &hits, (uint2)(row, base), found);
            }
        }
    }
}

#endif
