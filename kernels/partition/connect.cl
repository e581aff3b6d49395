/* Connects the sketches of a *round*: the fingerprints of some bins, sorted by key with the leads
 * first.
 *
 * Each fingerprint is a *row*, whose *columns* are the leads before it in its key. It first meets
 * the nearest few. That settles most keys, and ties a crowd into long *chains*: neighbours of one
 * component, of which the other rows need then match only one. */
#include "partition/meet.cl"

KERNEL plant_records(RANGE, GLOBAL u32 *parents)
{
    FOR_EACH (r)
        parents[r] = r;
}

/* In a round, a key's lowest bit is clear if the fingerprint leads. */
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

/* Empty for the first lead of a key, and where none leads. */
INLINE uint2 columns_of(struct round round, u32 row)
{
    u32 key = round.keys[row];
    if (!follows_in_key(round, row))
        return row;
    u32 start = lower_bound(round.keys, 0, row, key & ~1U);
    return (uint2)(start, key & 1 ? lower_bound(round.keys, start, row, key) : row);
}

/* A fingerprint that shares its key gets a *fold*: its sketch's signature in 96 bits, and as a
 * fraction its share of most_apart. */
KERNEL fold_sketches(RANGE, struct round round)
{
    FOR_EACH (i) {
        if (!follows_in_key(round, i) && !follows_in_key(round, i + 1))
            continue;
        GLOBAL const struct sketch *sketch = &round.sketches[round.places[i]];
        u64 share = min((u64)sketch->size * round.rule.spread, 96UL << FRACTION_BITS);
        round.folds[i] = (uint4)(as_uint2(sketch->head[0] ^ sketch->head[1]),
                                 (u32)(sketch->head[2] ^ sketch->head[2] >> 32), (u32)share);
    }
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
        ends[i] = !is_far(round, i) || !follows_in_key(round, i + 1) ||
                  find_root(round.parents, record_of(round, i)) !=
                      find_root(round.parents, record_of(round, i + 1));
}

/* Each span has `lanes` items, which share its rows. */
KERNEL meet_far(RANGE, struct round round, struct spans spans, u32 lanes)
{
    LOCAL u32 sum[2];
    u64 tests = 0;
    FOR_EACH (item) {
        uint2 start = find_span(round, spans, item / lanes);
        ROLLED
        for (u32 row = item % lanes; row < BLOCK_ROWS; row += lanes) {
            struct row_cursor visit = start_visit(round, start.x + row, start.y);
            ROLLED
            while (visit.column < visit.end)
                meet_step(round, spans.chains, &visit);
            tests += visit.tests;
        }
    }
    add_for_group(round.tests, tests, sum);
}
