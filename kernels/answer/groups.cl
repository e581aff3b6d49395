/* The answers that put sets into groups, for the search to skip; see struct skips. */
#include "answer/layout.h"
#include "primitives/forest.cl"

/* Each set starts in a group of its own, or in none if it is too small to match anything. */
KERNEL start_groups(RANGE, struct set_table set_table, struct rule rule, GLOBAL u32 *groups)
{
    FOR_EACH (s)
        groups[s] = matches_itself(rule, set_table.sets[s].size) ? s : NONE;
}

KERNEL unite(RANGE, struct matches matches, GLOBAL u32 *parents)
{
    FOR_EACH (k)
        if (matches.overlaps[k])
            join_trees(parents, matches.pairs[k].x, matches.pairs[k].y);
}

KERNEL flatten(RANGE, GLOBAL u32 *parents)
{
    FOR_EACH (s)
        hang_on_root(parents, s);
}

/* Flags both sets of each match, and moves those of the left input to the group `done`. */
KERNEL mark_matched(RANGE, struct matches matches, struct set_table set_table, u32 done,
                    GLOBAL u32 *matched, GLOBAL u32 *groups)
{
    FOR_EACH (k) {
        for (u32 side = 0; side < 2 && matches.overlaps[k]; side++) {
            u32 s = side ? matches.pairs[k].y : matches.pairs[k].x;
            if (PEEK(&matched[s]) || atomic_xchg(&matched[s], 1U))
                continue;
            if (set_table.members.records[set_table.members.starts[s]] < set_table.left_records)
                groups[s] = done;
        }
    }
}

/* Takes a set out of its group once its last record is `taken`; the others were taken before. */
KERNEL drop_taken(RANGE, struct set_table set_table, GLOBAL const u8 *taken, GLOBAL u32 *groups)
{
    FOR_EACH (s)
        if (taken[set_table.members.records[set_table.members.starts[s + 1] - 1]])
            groups[s] = NONE;
}
