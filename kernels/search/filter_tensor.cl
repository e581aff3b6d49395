/* The filter for NVIDIA's tensor cores; see tiles.cl. It has a variant for each width but the
 * least, and is built with GROUP and TILE_ROWS of 256.
 *
 * A one-bit matrix product gives the bits that 16 rows have in common with 8 columns. Here the
 * slacks are the common bits that an entry needs as a row and as a column (see count_needs). Each
 * accumulator starts at minus its row's need, so one maximum down a column tests all of it. Every
 * warp takes 64 rows of the tile and half of the columns, and has its own queue. */

#include "primitives/tensor.cl"
#include "search/tiles.cl"

#define WORDS (2 << VARIANT)
#define WARPS (GROUP / 32)
#define WARP_QUEUE 256
#define MATRICES 4                        /* of 16 rows, for each warp */
#define STEPS 4                           /* of 8 columns, loaded together */
#define BANDS (TILE_ROWS / 16 / MATRICES) /* of rows, in a tile */
#define STEP_BITS (4 * MATRICES)          /* of a lane's hits */

/* Four lanes share a signature, and each holds a quarter of it. */
INLINE uint4 load_quarter(GLOBAL const u64 *signatures, u32 entry)
{
    size_t quarter = (size_t)entry * 4 + LOCAL_ID % 4;
    if (WORDS == 2)
        return (uint4)(((GLOBAL const u32 *)signatures)[quarter], 0, 0, 0);
    if (WORDS == 4)
        return (uint4)(((GLOBAL const uint2 *)signatures)[quarter], 0, 0);
    return ((GLOBAL const uint4 *)signatures)[quarter];
}

/* Adds to `sum` the common bits of this lane's upper row with its two columns, then its lower. */
INLINE int4 multiply(uint4 upper, uint4 lower, uint4 column, int4 sum)
{
    if (WORDS == 8)
        sum = multiply_256(upper.hi, lower.hi, column.hi, sum);
    if (WORDS >= 4)
        return multiply_256(upper.lo, lower.lo, column.lo, sum);
    return multiply_128(upper.x, lower.x, column.x, sum);
}

/* A lane's share of 8 * STEPS columns. */
struct column_block {
    uint4 quarters[STEPS];
    int2 needs[STEPS];
};

INLINE struct column_block load_columns(struct filtering f, u32 base)
{
    GLOBAL const u64 *signatures = f.column_signatures + (size_t)base * WORDS;
    GLOBAL const int2 *slacks = f.column_slacks + base + LANE % 4 * 2;
    struct column_block block;
#pragma unroll
    for (u32 s = 0; s < STEPS; s++) {
        block.quarters[s] = load_quarter(signatures, 8 * s + LANE / 4);
        block.needs[s] = (int2)(slacks[8 * s].y, slacks[8 * s + 1].y);
    }
    return block;
}

INLINE void flush_warp(struct filtering f, LOCAL uint2 *queue, u32 length)
{
    u32 place = warp_max(LANE ? 0 : reserve_survivors(f, length));
    sync_warp();
    for (u32 i = LANE; i < length && place != NONE; i += 32)
        f.survivors[place + i] = queue[i];
    sync_warp();
}

/* In a lane's `hits`, bit STEP_BITS * s + 2r + c is row + 8r against column + 8s + c. */
INLINE uint2 pair_at(u32 bit, uint2 corner)
{
    return corner + (uint2)(bit % STEP_BITS / 2 * 8, bit / STEP_BITS * 8 + bit % 2);
}

INLINE u64 keep_in_range(struct tiles tiles, u64 hits, uint2 corner, u32 end)
{
    for (u64 rest = hits; rest;) {
        u32 bit = 63 - (u32)clz(rest);
        uint2 pair = pair_at(bit, corner);
        uint2 range = pair.x < tiles.rows ? tiles.ranges[pair.x] : (uint2)0;
        rest ^= 1UL << bit;
        if (pair.y < range.x || pair.y >= min(range.y, end))
            hits ^= 1UL << bit;
    }
    return hits;
}

/* Queues the warp's hits, and returns the queue's length. */
INLINE u32 enqueue_warp(struct filtering f, LOCAL uint2 *queue, u32 length, u64 hits, uint2 corner)
{
    ROLLED
    for (u32 half_bits = 0; half_bits < STEPS * STEP_BITS; half_bits += 32) {
        u32 mine = (u32)(hits >> half_bits);
        uint2 start = pair_at(half_bits, corner);
        for (u32 kept; (kept = ballot(mine != 0)); length += popcount(kept)) {
            if (length > WARP_QUEUE - 32) {
                flush_warp(f, queue, length);
                length = 0;
            }
            u32 bit = 31 - clz(mine);
            if (mine)
                queue[length + popcount(kept & ((1U << LANE) - 1))] = pair_at(bit, start);
            mine &= ~(1U << bit);
        }
    }
    return length;
}

INLINE u32 filter_slice(struct filtering f, struct slice slice, LOCAL uint2 *queue, u32 length)
{
    u32 warp = LOCAL_ID / 32;
    u32 row = slice.row + warp % BANDS * 16 * MATRICES + LANE / 4;
    /* A product takes its operands in runs of four registers. Were these known to be copies, the
     * compiler would copy them there again for every product, which takes longer than that does. */
    u32 zero = f.tasks == 0;
    uint4 rows[2 * MATRICES];
    int2 credits[2 * MATRICES];
    uint2 any = (uint2)(NONE, 0); /* the columns that any row has, and all */
    uint2 all = (uint2)(0, slice.high);
#pragma unroll
    for (u32 r = 0; r < 2 * MATRICES; r++) {
        u32 entry = min(row + 8 * r, f.tiles.rows - 1);
        uint2 range = f.tiles.ranges[entry];
        bool live = range.x < range.y && entry == row + 8 * r;
        if (live) {
            any = (uint2)(min(any.x, range.x), max(any.y, range.y));
            all = (uint2)(max(all.x, range.x), min(all.y, range.y));
        }
        rows[r] = load_quarter(f.row_signatures, entry) ^ zero;
        credits[r] = (live ? -f.row_slacks[entry].x : INT_MIN / 2) + (int2)(0, zero);
    }
    u32 high = min(warp_max(any.y), slice.high);
    u32 low = min(max(warp_min(any.x), slice.low), high);
    all = (uint2)(warp_max(all.x), min(warp_min(all.y), high));

    /* The next columns are loaded while these are tested. */
    u32 base = low + warp / BANDS * 8 * STEPS;
    struct column_block next = load_columns(f, min(base, high));
    for (; base < high; base += WARPS / BANDS * 8 * STEPS) {
        struct column_block block = next;
        next = load_columns(f, min(base + WARPS / BANDS * 8 * STEPS, high));
        u64 hits = 0;
        bool is_hit = false;
#pragma unroll
        for (u32 s = 0; s < STEPS; s++) {
            int4 sums[MATRICES];
            int2 best = INT_MIN;
#pragma unroll
            for (u32 m = 0; m < MATRICES; m++) {
                sums[m] = multiply(rows[2 * m], rows[2 * m + 1], block.quarters[s],
                                   (int4)(credits[2 * m], credits[2 * m + 1]));
                best = max(max(best, sums[m].lo), sums[m].hi);
            }
            if (any_lane((best.x >= block.needs[s].x) | (best.y >= block.needs[s].y))) {
                u32 misses = NONE;
#pragma unroll
                for (u32 m = MATRICES; m-- > 0;) {
                    uint4 spare = as_uint4(sums[m] - block.needs[s].xyxy);
                    misses = misses << 1 | spare.w >> 31;
                    misses = misses << 1 | spare.z >> 31;
                    misses = misses << 1 | spare.y >> 31;
                    misses = misses << 1 | spare.x >> 31;
                }
                hits |= (u64)~misses << STEP_BITS * s;
                is_hit = true;
            }
        }
        if (!is_hit)
            continue;
        uint2 corner = (uint2)(row, base + LANE % 4 * 2);
        if (base < all.x || base + 8 * STEPS > all.y)
            hits = keep_in_range(f.tiles, hits, corner, high);
        length = enqueue_warp(f, queue, length, hits, corner);
    }
    return length;
}

/* Turns slacks into the common bits that an entry needs as a row and as a column. */
KERNEL count_needs(RANGE, GLOBAL const ulong2 *signatures, GLOBAL int2 *slacks)
{
    FOR_EACH (e) {
        ulong2 bits = 0;
        for (u32 w = 0; w < WORDS / 2; w++)
            bits += popcount(signatures[(size_t)e * (WORDS / 2) + w]);
        slacks[e] = ((int)(bits.x + bits.y) - slacks[e] + (int2)(0, 1)) >> 1;
    }
}

KERNEL filter_tensor(struct filtering f)
{
    LOCAL uint2 queues[WARPS][WARP_QUEUE];
    LOCAL uint2 *queue = queues[LOCAL_ID / 32];
    u32 length = 0;
    for (u32 step = f.first_step + GROUP_ID; step < f.last_step; step += GROUPS)
        for (struct task task = find_task(f, step); task.from < task.to;)
            length = filter_slice(f, next_slice(f.tiles, &task), queue, length);
    if (length)
        flush_warp(f, queue, length);
}
