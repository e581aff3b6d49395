/* Relates the cards of a *round*: the clues of some bins, sorted by key with the leads first.
 *
 * Each clue is a *row*, whose *columns* are the leads before it in its key. It first meets the
 * nearest few. That settles most keys, and ties a crowd into long *chains*: neighbours of one
 * family, of which the other rows need then match only one. */
#include "family/layout.h"
#include "primitives/forest.cl"
#include "primitives/wide.cl"

#define STEP 8U /* columns that are passed over at once */

KERNEL plant_records(RANGE, GLOBAL u32 *parents)
{
    FOR_EACH (r)
        parents[r] = r;
}

/* In a round, a key's lowest bit is clear if the clue leads. */
KERNEL take_clues(RANGE, GLOBAL const uint2 *layer, u32 shift, GLOBAL u32 *keys, GLOBAL u32 *places)
{
    FOR_EACH (i) {
        keys[i + shift] = layer[i].x ^ 1;
        places[i + shift] = layer[i].y;
    }
}

INLINE u32 record_of(struct round round, u32 row)
{
    return round.cards[round.places[row]].record;
}

INLINE bool has_key(struct round round, u64 row, u32 key)
{
    return row < round.count && round.keys[row] == key;
}

INLINE bool follows_in_key(struct round round, u32 row)
{
    return row > 0 && row < round.count && (round.keys[row - 1] ^ round.keys[row]) <= 1;
}

/* Empty for the first lead of a key, and where none leads. */
INLINE uint2 columns_of(struct round round, u32 row)
{
    u32 key = round.keys[row];
    if (!follows_in_key(round, row))
        return row;
    u32 start = lower_bound(round.keys, 0, row, key & ~1U);
    return (uint2)(start, key & 1 ? lower_bound(round.keys, start, row, key) : row);
}

/* A clue that shares its key gets a *fold*: its card's signature in 96 bits, and as a fraction its
 * share of most_apart. */
KERNEL fold_cards(RANGE, struct round round)
{
    FOR_EACH (i) {
        if (!follows_in_key(round, i) && !follows_in_key(round, i + 1))
            continue;
        GLOBAL const struct card *card = &round.cards[round.places[i]];
        u64 share = min((u64)card->size * round.rule.spread, 96UL << FRACTION_BITS);
        round.folds[i] = (uint4)(as_uint2(card->head[0] ^ card->head[1]),
                                 (u32)(card->head[2] ^ card->head[2] >> 32), (u32)share);
    }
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

/* Unites a row's card with a column's if they may match. True if they are then related. */
INLINE bool meet(struct round round, u32 row, u32 column)
{
    if (excess(round.folds[row], round.folds[column]) > (int)round.folds[row].w)
        return false;
    GLOBAL const struct card *card = &round.cards[round.places[row]];
    GLOBAL const struct card *other = &round.cards[round.places[column]];
    if (!heads_agree(round.rule, *card, *other))
        return false;
    if (PEEK(&round.parents[card->record]) == PEEK(&round.parents[other->record]))
        return true;
    if (!wide_agree(round.rule, card, other))
        return false;
    join_trees(round.parents, card->record, other->record);
    return true;
}

/* Writes the columns that are left, and how many spans of them each block has, to zeroed words. */
KERNEL meet_near(RANGE, struct round round, u32 most_leads, GLOBAL u32 *spans)
{
    LOCAL u32 sum[2];
    u64 tests = 0;
    FOR_EACH (row) {
        uint2 columns = columns_of(round, row);
        if (has_key(round, (u64)columns.x + most_leads, round.keys[row] & ~1U)) {
            join_trees(round.parents, record_of(round, row), record_of(round, columns.x));
            columns.y = columns.x;
        }
        u32 near = min(columns.y - columns.x, round.near);
        tests += near;
        ROLLED
        for (u32 i = 0; i < near; i++)
            meet(round, row, --columns.y);
        round.columns[row] = columns;
        if (columns.y > columns.x)
            raise_to(&spans[row / BLOCK_ROWS], (columns.y - columns.x - 1) / round.span + 1);
    }
    add_for_group(round.tests, tests, sum);
}

/* For each column that a row has left, writes whether it ends a chain. */
KERNEL chain_leads(RANGE, struct round round, GLOBAL u32 *ends)
{
    FOR_EACH (i)
        ends[i] = !has_key(round, (u64)i + round.near, round.keys[i] & ~1U) ||
                  find_root(round.parents, record_of(round, i)) !=
                      find_root(round.parents, record_of(round, i + 1));
}

/* Takes the scans of the spans and of the ends. An item is a span of some rows of a block. */
KERNEL meet_far(RANGE, struct round round, u32 lanes, GLOBAL const u32 *spans,
                GLOBAL const u32 *chains)
{
    LOCAL u32 sum[2];
    u64 tests = 0;
    FOR_EACH (item) {
        u32 block = owner(spans, (round.count + BLOCK_ROWS - 1) / BLOCK_ROWS, item / lanes);
        u32 skipped = (item / lanes - spans[block]) * round.span;
        u32 last_row = min((block + 1) * BLOCK_ROWS, round.count);
        ROLLED
        for (u32 row = block * BLOCK_ROWS + item % lanes; row < last_row; row += lanes) {
            uint2 columns = round.columns[row];
            u32 column = columns.x + skipped;
            u32 end = min(column + round.span, columns.y);
            if (column >= end)
                continue;
            uint4 fold = round.folds[row];
            tests += end - column;
            ROLLED
            for (u32 next; column < end; column = next) {
                next = min(column + STEP, end);
                if (next - column == STEP && least_excess(fold, round.folds + column) > (int)fold.w)
                    continue;
                ROLLED
                for (; column < next; column++) {
                    if (!meet(round, row, column))
                        continue;
                    u32 chain_end = lower_bound(chains, column + 1, end, chains[column] + 1);
                    tests -= max(next, chain_end) - next;
                    next = max(next, chain_end);
                    column = chain_end - 1;
                }
            }
        }
    }
    add_for_group(round.tests, tests, sum);
}

KERNEL name_families(RANGE, GLOBAL u32 *parents)
{
    FOR_EACH (r)
        hang_on_root(parents, r);
}
