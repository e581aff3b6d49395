/* Finds each row's columns, and cuts the rows into tiles.
 *
 * A row's columns are the entries of the first section with its token and block, and a fitting
 * level: one range. Fitting sizes are at most the row's own; fitting groups are below its own.
 * A fragment's are from its own size up to the one in its mark. */
#include "measure/bounds.h"
#include "search/layout.h"

/* Neighbouring rows ask the same few questions, and on a CPU one work-item has them all. */
#define MEMO (GROUP == 1 ? 32 : 1)

struct memo {
    u64 questions[MEMO];
    u32 answers[MEMO];
};

/* The first of the columns in `span` that has `level` or more. */
INLINE u32 find_column(struct memo *memo, GLOBAL const u32 *levels, uint2 span, u32 level)
{
    u64 question = (u64)span.y << 32 | level;
    u32 slot = level % MEMO;
    if (span.x == span.y)
        return span.x;
    if (GROUP > 1 || memo->questions[slot] != question) {
        memo->questions[slot] = question;
        memo->answers[slot] = lower_bound(levels, span.x, span.y, level);
    }
    return memo->answers[slot];
}

/* A pair of sets of one size must be found once. Within one index (`same`), the later is its row.
 * Between two, it is found by the sweep that has `ties`. */
KERNEL find_ranges(RANGE, struct entries rows, struct entries columns,
                   OPTIONAL GLOBAL const struct size_rule *rules, struct rule rule, u32 grouped,
                   u32 fragments, u32 same, u32 ties, GLOBAL uint2 *ranges)
{
    struct memo memo = {{0}, {0}};
    uint2 place = NONE; /* a bucket and a block, and their span */
    uint2 span = 0;
    FOR_EACH (e) {
        u32 key = rows.keys[e];
        u32 bucket = key & (rows.rest - 1);
        u32 block = rows.blocks ? rows.blocks[e] : 0;
        if (bucket != place.x || block != place.y) {
            u32 low = bucket == place.x && block > place.y ? span.y : columns.bucket_starts[bucket];
            span = (uint2)(low, columns.bucket_starts[bucket + 1]);
            if (rows.blocks) {
                span.x = lower_bound_from(columns.blocks, span.x, span.y, block);
                span.y = lower_bound_from(columns.blocks, span.x, span.y, block + 1);
            }
            place = (uint2)(bucket, block);
        }
        u32 level = rows.levels[e];
        if (fragments) {
            u32 low = same && key < rows.rest
                          ? e + 1
                          : find_column(&memo, columns.levels, span, level + !(same || ties));
            u32 high =
                find_column(&memo, columns.levels, span, (rows.remaining[e] >> MARK_BITS) + 1);
            ranges[e] = (uint2)(min(low, high), high);
            continue;
        }
        u32 high = e;
        if (key >= rows.rest && rule.measure == MEASURE_TFIDF)
            high = find_column(&memo, columns.levels, span, WEIGHT_LEVELS - level);
        else if (key >= rows.rest)
            high = find_column(&memo, columns.levels, span,
                               1 + largest_partner(rule, level, rows.remaining[e]));
        else if (grouped || !same)
            high = find_column(&memo, columns.levels, span, level + (ties && !grouped));
        u32 low = grouped || !rules
                      ? span.x
                      : find_column(&memo, columns.levels, span, rules[level].smallest_partner);
        ranges[e] = (uint2)(min(low, high), high);
    }
}

/* A tile is TILE_ROWS rows against the columns that any of them has. Writes each tile's first
 * column and its work. A group takes a tile. */
KERNEL measure_tiles(struct tiles tiles)
{
    LOCAL uint2 tree[GROUP];
    for (u32 tile = GROUP_ID; tile * TILE_ROWS < tiles.rows; tile += GROUPS) {
        /* With the low end inverted, one maximum finds both. */
        uint2 ends = 0;
        u32 end_row = min((tile + 1) * TILE_ROWS, tiles.rows);
        for (u32 e = tile * TILE_ROWS + LOCAL_ID; e < end_row; e += GROUP) {
            uint2 range = tiles.ranges[e];
            if (range.x < range.y)
                ends = max(ends, (uint2)(~range.x, range.y));
        }
        tree[LOCAL_ID] = ends;
        SYNC();
        for (u32 step = GROUP / 2; step > 0; step /= 2) {
            if (LOCAL_ID < step)
                tree[LOCAL_ID] = max(tree[LOCAL_ID], tree[LOCAL_ID + step]);
            SYNC();
        }
        if (LOCAL_ID == 0) {
            tiles.columns[tile] = min(~tree[0].x, tree[0].y);
            tiles.starts[tile] = TILE_COST + sub_sat(tree[0].y, ~tree[0].x);
        }
        SYNC();
    }
}
