/* Around the filter, for a round: each fingerprint is a row, and its columns are the leads before
 * it in its key. Survivors whose whole sketches agree are united in the records' `parents`. */
#include "partition/layout.h"
#include "primitives/forest.cl"
#include "primitives/wide.cl"

#define SEEDED_COLUMNS 16 /* a row with fewer is no part of a crowd */

KERNEL plant_records(RANGE, GLOBAL u32 *parents)
{
    FOR_EACH (r)
        parents[r] = r;
}

KERNEL take_fingerprints(RANGE, GLOBAL const uint2 *layer, u32 shift, GLOBAL u32 *keys,
                         GLOBAL u32 *places)
{
    FOR_EACH (i) {
        keys[i + shift] = layer[i].x ^ 1;
        places[i + shift] = layer[i].y;
    }
}

INLINE u32 record_of(struct round round, u32 row)
{
    return round.sketches[round.places[row]].record;
}

INLINE bool follows_in_key(struct round round, u32 row)
{
    return row > 0 && row < round.count && (round.keys[row - 1] ^ round.keys[row]) <= 1;
}

/* The first row with at least `key`, which `row` has. Most keys are short. */
INLINE u32 key_start(struct round round, u32 row, u32 key)
{
    u32 step = 4;
    for (; step <= row && round.keys[row - step] >= key; step *= 4)
        row -= step;
    return lower_bound(round.keys, sub_sat(row, step), row, key);
}

INLINE uint2 columns_of(struct round round, u32 row)
{
    u32 key = round.keys[row];
    if (!follows_in_key(round, row))
        return row;
    u32 end = key & 1 ? key_start(round, row, key) : row;
    return (uint2)(key_start(round, end, key & ~1U), end);
}

INLINE bool has_too_many_leads(struct round round, u32 row, uint2 columns)
{
    u64 last = (u64)columns.x + round.most_leads;
    return columns.x < columns.y && last < round.count &&
           round.keys[last] == (round.keys[row] & ~1U);
}

/* Unites two rows' records if they may match, and returns whether they may. */
INLINE bool connect_rows(struct round round, u32 row, u32 column)
{
    GLOBAL const struct sketch *x = &round.sketches[round.places[row]];
    GLOBAL const struct sketch *y = &round.sketches[round.places[column]];
    if (!heads_agree(round.rule, *x, *y))
        return false;
    if (PEEK(&round.parents[x->record]) == PEEK(&round.parents[y->record]))
        return true;
    if (!wide_agree(round.rule, x, y))
        return false;
    join_trees(round.parents, x->record, y->record);
    return true;
}

/* Writes each row's columns, and adds their number to the wide counter `tests`. With groups it
 * leaves out the row's own: these are the columns before that, or else those `after` it. */
KERNEL find_columns(RANGE, struct round round, u32 after, GLOBAL uint2 *ranges, GLOBAL u32 *tests)
{
    LOCAL u32 sum[2];
    u64 total = 0;
    FOR_EACH (row) {
        uint2 columns = columns_of(round, row);
        if (has_too_many_leads(round, row, columns)) {
            join_trees(round.parents, record_of(round, row), record_of(round, columns.x));
            columns.y = columns.x;
        } else if (round.groups) {
            u32 edge = lower_bound(round.groups, columns.x, columns.y, round.groups[row] + after);
            columns = after ? (uint2)(edge, columns.y) : (uint2)(columns.x, edge);
        }
        ranges[row] = columns;
        total += columns.y - columns.x;
    }
    add_for_group(tests, total, sum);
}

/* Tests random columns of every `stride`-th row. Adds the columns of a row to the wide counter
 * `passed` for each that passes. */
KERNEL seed_rows(RANGE, struct round round, GLOBAL const uint2 *ranges, u32 stride, u32 first_seed,
                 u32 last_seed, GLOBAL u32 *passed)
{
    LOCAL u32 sum[2];
    u64 total = 0;
    FOR_EACH (i) {
        u32 row = i * stride;
        u32 count = ranges[row].y - ranges[row].x;
        ROLLED
        for (u32 seed = first_seed; seed < last_seed && count >= SEEDED_COLUMNS; seed++) {
            u32 column = ranges[row].x + scale_bits(mix_bits(mix_bits(row) + seed), count);
            total += connect_rows(round, row, column) ? count : 0;
        }
    }
    add_for_group(passed, total, sum);
}

KERNEL find_roots(RANGE, struct round round, GLOBAL u32 *roots)
{
    FOR_EACH (row)
        roots[row] = find_root(round.parents, record_of(round, row));
}

/* Writes each row's signature and slacks. Nothing passes against one that has its key to itself. */
KERNEL sign_rows(RANGE, struct round round, GLOBAL ulong2 *signatures, GLOBAL int2 *slacks)
{
    FOR_EACH (row) {
        ulong2 signature = 0;
        int2 slack = -256;
        if (follows_in_key(round, row) || follows_in_key(round, row + 1)) {
            GLOBAL const struct sketch *sketch = &round.sketches[round.places[row]];
            u32 share = (u32)min((u64)sketch->size * round.rule.spread, 128UL << FRACTION_BITS);
            signature = (ulong2)(sketch->head[0] ^ (u32)sketch->head[2],
                                 sketch->head[1] ^ sketch->head[2] >> 32);
            /* One rounded down and one up make at least most_apart. */
            slack = (int2)(share, share + (1U << FRACTION_BITS) - 1) >> FRACTION_BITS;
        }
        signatures[row] = signature;
        slacks[row] = slack;
    }
}

KERNEL connect_survivors(RANGE, struct round round, GLOBAL const uint2 *survivors)
{
    FOR_EACH (k)
        connect_rows(round, survivors[k].x, survivors[k].y);
}
