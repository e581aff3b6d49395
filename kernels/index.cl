/* Builds the entries that the filter compares.
 *
 * An entry is a set seen from one position in its prefix. Entries are sorted by section (those in
 * the index prefix, then the rest; within each, by side), then by the token at that position, then
 * by set. Every entry is a row. Its columns are the index entries with the same token, on the side
 * that it joins, of earlier sets of a fitting size: one range. The dense plan gives each set one
 * entry, all with the same token. */

/* `buckets` is the number of tokens that entries can have, from `first_token`. */
#define INDEX_SHAPE                                                                                \
    GLOBAL const struct size_rule *rules, u32 dense, u32 sides, u32 first_token, u32 buckets

/* Writes the rule of each size up to one past the largest. */
KERNEL make_size_rules(RANGE, GLOBAL const struct set *sets, u32 count, struct rule rule,
                       GLOBAL struct size_rule *rules)
{
    LOCATE2(sets, rules);
    FOR_EACH (size) {
        struct size_rule out = {0, 0, 0, 0, 0, 0};
        for (u32 high = count; out.first_set < high;) {
            u32 middle = (out.first_set + high) / 2;
            if (sets[middle].size < size)
                out.first_set = middle + 1;
            else
                high = middle;
        }
        if (out.first_set < count && sets[out.first_set].size == size) {
            out.smallest_partner = smallest_partner(rule, size);
            out.probe_prefix = probe_prefix(rule, size);
            out.index_prefix = index_prefix(rule, size);
            out.row_need = row_need(rule, size);
            out.column_need = column_need(rule, size);
        }
        rules[size] = out;
    }
}

/* Writes each set's number of entries. They are at its positions from `unshared` on. */
KERNEL count_entries(RANGE, GLOBAL const struct set *sets, GLOBAL const struct size_rule *rules,
                     u32 dense, GLOBAL u32 *counts)
{
    LOCATE3(sets, rules, counts);
    FOR_EACH (s) {
        u32 count = sub_sat(rules[sets[s].size].probe_prefix, sets[s].unshared);
        counts[s] = dense ? min(count, 1U) : count;
    }
}

/* Writes each entry's sort key and set, in set order. `entry_starts` is the scan of the counts. */
KERNEL list_entries(RANGE, GLOBAL const struct set *sets, INDEX_SHAPE, GLOBAL const u32 *tokens,
                    GLOBAL const u32 *entry_starts, GLOBAL u32 *keys, GLOBAL u32 *owners)
{
    LOCATE6(sets, rules, tokens, entry_starts, keys, owners);
    FOR_EACH (item) {
        u32 s = item / TEAM;
        struct set set = sets[s];
        u32 start = entry_starts[s];
        u32 count = entry_starts[s + 1] - start;
        u32 index_length = rules[set.size].index_prefix;
        for (u32 i = item % TEAM; i < count; i += TEAM) {
            u32 position = set.unshared + i;
            u32 section = (position >= index_length ? sides : 0) + (set.records >= SET_SIDE);
            u32 bucket = dense ? 0 : tokens[(size_t)set.start * 4 + position] - first_token;
            keys[start + i] = section * buckets + bucket;
            owners[start + i] = s;
        }
    }
}

/* Takes where each entry was before the sort. Writes its set, and in `ranges` for now, its set's
 * size and its position. In a loop of their own, these scattered reads overlap on a CPU. */
KERNEL fetch_entries(RANGE, GLOBAL const struct set *sets, GLOBAL const u32 *entry_starts,
                     GLOBAL const u32 *origins, GLOBAL const u32 *owners, GLOBAL u32 *entry_sets,
                     GLOBAL uint2 *ranges)
{
    LOCATE6(sets, entry_starts, origins, owners, entry_sets, ranges);
    FOR_EACH (e) {
        u32 s = entry_sets[e] = owners[origins[e]];
        ranges[e] = (uint2)(sets[s].size, sets[s].unshared + origins[e] - entry_starts[s]);
    }
}

/* Neighbouring entries ask the same few questions, and on a CPU one work-item has them all. */
#define MEMO (GROUP == 1 ? 32 : 1)

struct memo {
    u64 questions[MEMO];
    u32 answers[MEMO];
};

/* The first entry of a bucket whose set is `set` or later. */
INLINE u32 find_column(struct memo *memo, GLOBAL const u32 *entry_sets,
                       GLOBAL const u32 *bucket_starts, u32 bucket, u32 set)
{
    u64 question = (u64)(bucket + 1) << 32 | set;
    u32 slot = (set * 0x9E3779B1U >> 24) % MEMO;
    if (GROUP > 1 || memo->questions[slot] != question) {
        memo->questions[slot] = question;
        memo->answers[slot] =
            lower_bound(entry_sets, bucket_starts[bucket], bucket_starts[bucket + 1], set);
    }
    return memo->answers[slot];
}

/* Takes the sorted keys, and what fetch_entries wrote. Writes each
 * entry's range of columns and its slack as a row and as a column, and replaces its key by its
 * token, which is 0 in the dense plan. Two entries' remaining tokens can hold a match only if they
 * differ in no more than the sum of their slacks. */
KERNEL describe_entries(RANGE, INDEX_SHAPE, struct rule rule, GLOBAL const u32 *entry_sets,
                        GLOBAL const u32 *bucket_starts, GLOBAL u32 *keys, GLOBAL uint2 *ranges,
                        GLOBAL int2 *slacks)
{
    LOCATE6(rules, entry_sets, bucket_starts, keys, ranges, slacks);
    struct memo memo = {{0}, {0}};
    FOR_EACH (e) {
        u32 s = entry_sets[e];
        u32 set_size = ranges[e].x;
        u32 position = ranges[e].y;
        struct size_rule size = rules[set_size];
        u32 remaining = set_size - position;
        bool indexed = position < size.index_prefix;
        u32 bucket = keys[e] - (indexed ? 0 : sides) * buckets;
        u32 side = bucket >= buckets;
        bucket -= side * buckets;
        u32 columns = (sides - 1 - side) * buckets + bucket;

        u32 high = e;
        if (!indexed || sides == 2) {
            u32 end_set = s;
            if (!indexed)
                end_set = min(s, rules[largest_partner(rule, set_size, remaining) + 1].first_set);
            high = find_column(&memo, entry_sets, bucket_starts, columns, end_set);
        }
        u32 low = find_column(&memo, entry_sets, bucket_starts, columns,
                              rules[size.smallest_partner].first_set);

        keys[e] = dense ? 0 : first_token + bucket;
        ranges[e] = (uint2)(min(low, high), high);
        slacks[e] = (int2)((int)remaining - size.row_need, (int)remaining - size.column_need);
    }
}

/* A tile is TILE_ROWS rows against the columns that any of them has. Writes each tile's first
 * column and its work. A group takes a tile. */
KERNEL measure_tiles(LOCATIONS, GLOBAL const uint2 *ranges, u32 entries, GLOBAL u32 *tile_columns,
                     GLOBAL u64 *tile_work)
{
    LOCATE3(ranges, tile_columns, tile_work);
    __local uint2 tree[GROUP];
    for (u32 tile = GROUP_ID; tile * TILE_ROWS < entries; tile += GROUPS) {
        /* With the low end inverted, one maximum finds both. */
        uint2 ends = 0;
        u32 end_row = min((tile + 1) * TILE_ROWS, entries);
        for (u32 e = tile * TILE_ROWS + LOCAL_ID; e < end_row; e += GROUP) {
            uint2 range = ranges[e];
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
            tile_columns[tile] = min(~tree[0].x, tree[0].y);
            tile_work[tile] = TILE_COST + sub_sat(tree[0].y, ~tree[0].x);
        }
        SYNC();
    }
}
