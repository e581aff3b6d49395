/* Builds the entries that the filter compares.
 *
 * An entry is a set seen from one position in its prefix. Entries are sorted by section (those in
 * the index prefix, then the rest), by the token at that position, by block, and by level. A dense
 * index gives each set one entry, all with the same token. A grouped index has only the first
 * section, and slacks that hold whichever set of a pair is the larger. */
#include "measure/bounds.h"
#include "search/layout.h"

#define ENTRIES_AHEAD 24 /* that a CPU fetches for */

KERNEL make_size_rules(RANGE, struct rule rule, GLOBAL struct size_rule *rules)
{
    FOR_EACH (size) {
        struct size_rule out = {smallest_partner(rule, size), probe_prefix(rule, size),
                                index_prefix(rule, size),     row_need(rule, size),
                                column_need(rule, size),      0};
        out.either_need = min(out.row_need, out.column_need);
        rules[size] = out;
    }
}

/* Writes each set's number of entries to `starts`. They are at its positions from `unshared` on. */
KERNEL count_entries(RANGE, struct set_listing listing)
{
    FOR_EACH (i) {
        u32 s = listed_set(listing, i);
        struct set set = listing.sets.at[s];
        u32 count = sub_sat(listing.rules[set.size].probe_prefix, set.unshared);
        if (!is_listed(listing, s))
            count = 0;
        listing.starts[i] = listing.shape.dense ? min(count, 1U) : count;
    }
}

/* Writes each entry's key, and the place of its set in the listing. */
KERNEL list_entries(RANGE, struct set_listing listing, u32 first_token, u32 rest, GLOBAL u32 *keys,
                    GLOBAL u32 *owners)
{
    FOR_EACH (item) {
        u32 owner = item / TEAM;
        struct set set = listing.sets.at[listed_set(listing, owner)];
        GLOBAL const u32 *tokens = (GLOBAL const u32 *)(listing.sets.quads + set.start);
        u32 start = listing.starts[owner];
        u32 count = listing.starts[owner + 1] - start;
        u32 indexed = listing.shape.grouped ? NONE : listing.rules[set.size].index_prefix;
        for (u32 i = item % TEAM; i < count; i += TEAM) {
            u32 position = set.unshared + i;
            keys[start + i] = (position < indexed ? 0 : rest) +
                              (listing.shape.dense ? 0 : tokens[position] - first_token);
            owners[start + i] = owner;
        }
    }
}

/* Takes where each entry was before the sort, and writes all else about it, and where it went. Two
 * entries' remaining tokens can hold a match only if they differ in no more than the sum of their
 * slacks. Those of texts have `marks`, and stand for the whole text; so have those of `weighted`
 * vectors. */
KERNEL describe_entries(RANGE, struct set_listing listing, GLOBAL const u32 *origins,
                        GLOBAL const u32 *owners, OPTIONAL GLOBAL const u32 *marks, u32 weighted,
                        struct entries entries, GLOBAL u32 *places)
{
    /* In two loops, a CPU can fetch all that is scattered before it is needed. */
    FOR_EACH (e) {
        FETCH(owners + origins[min(e + ENTRIES_AHEAD, to - 1)]);
        FETCH(places + origins[min(e + ENTRIES_AHEAD, to - 1)]);
        entries.sets[e] = owners[origins[e]];
        places[origins[e]] = e;
        if (marks)
            entries.remaining[e] = marks[origins[e]];
    }
    FOR_EACH (e) {
        FETCH(listing.sets.at + entries.sets[min(e + ENTRIES_AHEAD, to - 1)]);
        FETCH(listing.starts + entries.sets[min(e + ENTRIES_AHEAD, to - 1)]);
        u32 owner = entries.sets[e];
        u32 s = entries.sets[e] = listed_set(listing, owner);
        struct set set = listing.sets.at[s];
        u32 position = marks && !weighted ? 0 : origins[e] - listing.starts[owner];
        u32 mark = marks ? entries.remaining[e] : 0;
        u32 level = weighted ? mark % WEIGHT_LEVELS : set.size;
        if (weighted) {
            entries.remaining[e] = position;
            entries.slacks[e] = (int)(mark - level) / WEIGHT_LEVELS;
        } else {
            u32 remaining = marks ? set.size : set.size - set.unshared - position;
            GLOBAL const struct size_rule *rule = listing.rules + set.size;
            entries.remaining[e] = marks ? mark : remaining;
            entries.slacks[e] = (int)remaining - (listing.shape.grouped
                                                      ? (int2)(rule->either_need)
                                                      : (int2)(rule->row_need, rule->column_need));
        }
        entries.levels[e] = listing.shape.grouped ? listing.groups[listing.base + s] : level;
        if (entries.blocks)
            entries.blocks[e] = listing.sets.blocks[s];
    }
}
