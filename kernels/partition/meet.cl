/* How a row meets its columns; see connect.cl. */
#include "partition/layout.h"
#include "primitives/forest.cl"
#include "primitives/wide.cl"

#define STEP 8U /* columns that are passed over at once */

INLINE bool has_key(struct round round, u64 row, u32 key)
{
    return row < round.count && round.keys[row] == key;
}

/* Whether any row can have the column left after its nearest. */
INLINE bool is_far(struct round round, u32 column)
{
    return has_key(round, (u64)column + round.near, round.keys[column] & ~1U);
}

/* The distance, less the column's share. The bits of three words take two counts, once they are
 * added in place. */
INLINE int excess(uint4 row, uint4 column)
{
    uint4 d = row ^ column;
    u32 distance = popcount(d.x ^ d.y ^ d.z) + 2 * popcount((d.x & d.y) | (d.z & (d.x | d.y)));
    return (int)(distance << FRACTION_BITS) - (int)column.w;
}

INLINE int least_excess(uint4 row, GLOBAL const uint4 *columns)
{
    int least = INT_MAX;
#pragma unroll
    for (u32 i = 0; i < STEP; i++)
        least = min(least, excess(row, columns[i]));
    return least;
}

/* Unites a row's sketch with a column's if they may match. True if they are then connected. */
INLINE bool meet(struct round round, u32 row, u32 column)
{
    if (excess(round.folds[row], round.folds[column]) > (int)round.folds[row].w)
        return false;
    GLOBAL const struct sketch *sketch = &round.sketches[round.places[row]];
    GLOBAL const struct sketch *other = &round.sketches[round.places[column]];
    if (!heads_agree(round.rule, *sketch, *other))
        return false;
    if (PEEK(&round.parents[sketch->record]) == PEEK(&round.parents[other->record]))
        return true;
    if (!wide_agree(round.rule, sketch, other))
        return false;
    join_trees(round.parents, sketch->record, other->record);
    return true;
}

/* What a row has left of one of its spans. */
struct row_cursor {
    u32 row;
    u32 column;
    u32 end;
    u32 tests; /* the span's columns, less those that chains have saved */
    uint4 fold;
};

/* Returns the first row of a span's block, and how many of its columns come before the span. */
INLINE uint2 find_span(struct round round, struct spans spans, u32 span)
{
    span += spans.first;
    u32 block = owner(spans.starts, (round.count + BLOCK_ROWS - 1) / BLOCK_ROWS, span);
    return (uint2)(block * BLOCK_ROWS, (span - spans.starts[block]) * round.span);
}

INLINE struct row_cursor start_visit(struct round round, u32 row, u32 skipped)
{
    uint2 columns = row < round.count ? round.columns[row] : (uint2)0;
    u32 column = columns.x + skipped;
    u32 end = min(column + round.span, columns.y);
    if (column >= end)
        return (struct row_cursor){row, 0, 0, 0, (uint4)0};
    return (struct row_cursor){row, column, end, end - column, round.folds[row]};
}

/* Takes it on by STEP columns, or to its end, or to that of a chain. */
INLINE void meet_step(struct round round, GLOBAL const u32 *chains, struct row_cursor *visit)
{
    u32 column = visit->column;
    u32 next = min(column + STEP, visit->end);
    if (next - column < STEP ||
        least_excess(visit->fold, round.folds + column) <= (int)visit->fold.w) {
        ROLLED
        for (; column < next; column++) {
            if (!meet(round, visit->row, column))
                continue;
            u32 chain_end = lower_bound(chains, column + 1, visit->end, chains[column] + 1);
            visit->tests -= max(next, chain_end) - next;
            next = max(next, chain_end);
            column = chain_end - 1;
        }
    }
    visit->column = next;
}
