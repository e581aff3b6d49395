/* Turns each record's token slots into a sorted set.
 *
 * A team of TEAM work-items takes a record and compares all its tokens with each other, a vector at
 * a time. That has no branch that depends on the data, and beats a sort up to LONG_RECORD slots.
 * Longer records are left to long_sets.cl and the radix sort. */
#include "corpus/layout.h"

#if GROUP == 1
#define LANES 16
#define LANE_NUMBERS (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define LOAD_LANES(p) vload16(0, p)
#define STORE_LANES(v, p) vstore16(v, 0, p)
#define SIGNED_LANES(v) as_int16((v)&INT_MAX)
typedef uint16 token_lanes;
typedef int16 count_lanes;
#else
#define LANES 4
#define LANE_NUMBERS (int4)(0, 1, 2, 3)
#define LOAD_LANES(p) vload4(0, p)
#define STORE_LANES(v, p) vstore4(v, 0, p)
#define SIGNED_LANES(v) as_int4((v)&INT_MAX)
typedef uint4 token_lanes;
typedef int4 count_lanes;
#endif

/* Applies STEP to tokens[from] up to tokens[to]. A GPU loads four at a time where it can. */
#define FOR_TOKENS(STEP, tokens, from, to)                                                         \
    do {                                                                                           \
        u32 at = from, end = to;                                                                   \
        _Pragma("unroll 1") for (; GROUP > 1 && at % 4 && at < end; at++) STEP((tokens)[at]);      \
        _Pragma("unroll 2") for (; GROUP > 1 && at + 4 <= end; at += 4)                            \
        {                                                                                          \
            uint4 quad = *(GLOBAL const uint4 *)((tokens) + at);                                   \
            STEP(quad.x), STEP(quad.y), STEP(quad.z), STEP(quad.w);                                \
        }                                                                                          \
        for (; at < end; at++)                                                                     \
            STEP((tokens)[at]);                                                                    \
    } while (0)

/* CPUs compare signed vectors in one step. Tokens keep their order, and NONE stays last. */
#define SIGNED(token) (int)((token)&INT_MAX)

/* For a set, `marks` gets the tokens with NONE for each repeat. For a multiset, it gets the number
 * of each repeat. Adds each record's size to the zeroed `sizes`. Where a team is one item, a set's
 * marks may be written over its tokens. */
KERNEL find_repeats(RANGE, struct slots in, u32 multiset, GLOBAL u32 *marks, GLOBAL u32 *sizes)
{
    GLOBAL const u32 *slot_starts = in.starts;
    FOR_EACH (item) {
        u32 r = item / TEAM;
        u32 start = slot_starts[r];
        u32 slots = slot_starts[r + 1] - start;
        if (slots > LONG_RECORD)
            continue;
        GLOBAL const u32 *record = in.tokens + start;
        u32 size = 0;
        for (u32 base = item % TEAM * LANES; base < slots; base += TEAM * LANES) {
            count_lanes earlier = 0;
            u32 live = min(slots - base, (u32)LANES);
#if GROUP == 1
            /* Whole vectors may spill over into a record that this work-item takes next. */
            bool spills = start + base + LANES <= slot_starts[to];
            u32 last_few[LANES];
            for (u32 i = 0; !spills && i < LANES; i++)
                last_few[i] = i < live ? record[base + i] : NONE;
            token_lanes mine = spills ? LOAD_LANES(record + base) : LOAD_LANES(last_few);
#else
            token_lanes mine = LOAD_LANES(record + base);
#endif
#define COUNT_EQUAL(token) earlier -= mine == (token)
#define FIND_NEAREST(token) nearest = min(nearest, (token)-mine)
            if (GROUP == 1 || multiset) {
                FOR_TOKENS(COUNT_EQUAL, in.tokens, start, start + base);
            } else {
                /* One instruction on some GPUs, where counting takes two. */
                token_lanes nearest = NONE;
                FOR_TOKENS(FIND_NEAREST, in.tokens, start, start + base);
                earlier -= nearest == 0;
            }
            for (u32 i = 0; i < live; i++)
                earlier -= (mine == record[base + i]) & (LANE_NUMBERS > (int)i);
#if GROUP == 1
            if (!multiset && spills) {
                vstore16(mine | as_uint16((earlier > 0) & (LANE_NUMBERS < (int)live)), 0,
                         marks + start + base);
                for (u32 i = 0; i < LANES; i++)
                    size += (i < live) & (marks[start + base + i] != NONE);
                continue;
            }
#endif
            int counts[LANES];
            STORE_LANES(earlier, counts);
#if GROUP > 1
#pragma unroll
            for (u32 i = 0; i < LANES; i++)
                if (i < live)
#else
            for (u32 i = 0; i < live; i++)
#endif
                {
                    u32 token = record[base + i];
                    u32 mark = multiset ? counts[i] : token | (counts[i] ? NONE : 0);
                    marks[start + base + i] = mark;
                    size += (token | mark) != NONE;
                }
        }
        if (TEAM == 1)
            sizes[r] = size;
        else if (size)
            atomic_add(&sizes[r], size);
    }
}

/* Empties the records that have no block, and writes STATUS_LARGEST. */
KERNEL find_largest(RANGE, OPTIONAL GLOBAL const u32 *blocks, GLOBAL u32 *sizes, GLOBAL u32 *status)
{
    u32 largest = 0;
    FOR_EACH (r) {
        if (blocks && blocks[r] == NONE)
            sizes[r] = 0;
        largest = max(largest, sizes[r]);
    }
    raise_to(&status[STATUS_LARGEST], largest);
}

/* Takes the sorted records. Writes the quads that each needs, and each record's place among them.
 */
KERNEL count_quads(RANGE, GLOBAL const u32 *sizes, GLOBAL const u32 *order, GLOBAL u32 *quads,
                   GLOBAL u32 *places)
{
    FOR_EACH (k) {
        quads[k] = (sizes[k] + 3) / 4;
        places[order[k]] = k;
    }
}

/* Writes the tokens of each record, rising, to its place among the sorted ones. They are distinct,
 * or else `repeats` has the number of each. */
KERNEL sort_sets(RANGE, struct slots in, OPTIONAL GLOBAL const u32 *repeats,
                 GLOBAL const u32 *places, struct sorted_records sorted)
{
    FOR_EACH (item) {
        /* A CPU reads records as they lie. A GPU's neighbours wait for each other, so it takes
         * them by size. */
        u32 r = GROUP == 1 ? item : sorted.order[item / TEAM];
        u32 k = GROUP == 1 ? places[r] : item / TEAM;
        u32 size = sorted.sizes[k];
        u32 slots = in.starts[r + 1] - in.starts[r];
        GLOBAL const u32 *record = in.tokens + in.starts[r];
        GLOBAL u32 *set = (GLOBAL u32 *)(sorted.quads + sorted.quad_starts[k]);
        if (item % TEAM == 0)
            for (u32 i = size; i % 4; i++)
                set[i] = NONE;
        if (slots > LONG_RECORD || size == 0)
            continue;
        for (u32 base = item % TEAM * LANES; base < slots; base += TEAM * LANES) {
            count_lanes mine = SIGNED_LANES(LOAD_LANES(record + base));
            count_lanes smaller = 0;
#if GROUP == 1
#define COUNT_SMALLER(token) smaller -= mine > SIGNED(token)
#else
#define COUNT_SMALLER(token) smaller += as_int4(as_uint4(SIGNED(token) - mine) >> 31)
#endif
            FOR_TOKENS(COUNT_SMALLER, in.tokens, in.starts[r], in.starts[r] + slots);
            if (repeats)
                smaller += SIGNED_LANES(LOAD_LANES(repeats + in.starts[r] + base));
            int ranks[LANES];
            STORE_LANES(smaller, ranks);
#if GROUP > 1
#pragma unroll
            for (u32 i = 0; i < LANES; i++)
                if (base + i < slots)
#else
            for (u32 i = 0; i < min(slots - base, (u32)LANES); i++)
#endif
                    if (record[base + i] != NONE)
                        set[ranks[i]] = record[base + i];
        }
    }
}

/* The slots of each long record, and 0 for the others. Its scan is `long_starts`. Writes
 * STATUS_LONGEST too. */
KERNEL count_long(RANGE, GLOBAL const u32 *slot_starts, GLOBAL u32 *counts, GLOBAL u32 *status)
{
    u32 longest = 0;
    FOR_EACH (r) {
        u32 slots = slot_starts[r + 1] - slot_starts[r];
        counts[r] = slots > LONG_RECORD ? slots : 0;
        longest = max(longest, slots);
    }
    raise_to(&status[STATUS_LONGEST], longest);
}
