/* The answers that put sets into groups, for the search to skip; see struct skips. */
#include "answer/layout.h"

/* Each set starts in a group of its own, or in none if it is too small to match anything. */
KERNEL start_groups(RANGE, struct roster roster, struct rule rule, GLOBAL u32 *groups)
{
    FOR_EACH (s)
        groups[s] = matches_itself(rule, roster.sets[s].size) ? s : NONE;
}

/* Clusters are a union-find. A set's parent is never above it, so there are no cycles, and a stale
 * parent is still an ancestor. The walk halves its path. */
INLINE u32 find_root(GLOBAL u32 *parents, u32 s)
{
    for (u32 parent = PEEK(&parents[s]); parent != s;) {
        u32 above = PEEK(&parents[parent]);
        if (above != parent)
            atomic_min(&parents[s], above);
        s = parent;
        parent = above;
    }
    return s;
}

KERNEL unite(RANGE, struct matches matches, GLOBAL u32 *parents)
{
    FOR_EACH (k) {
        if (matches.overlaps[k] == 0)
            continue;
        uint2 pair = matches.pairs[k];
        if (PEEK(&parents[pair.x]) == PEEK(&parents[pair.y]))
            continue;
        u32 x = find_root(parents, pair.x);
        u32 y = find_root(parents, pair.y);
        while (x != y) {
            u32 high = max(x, y);
            y = min(x, y);
            x = atomic_cmpxchg(&parents[high], high, y);
            x = x == high ? y : find_root(parents, x);
        }
    }
}

/* Makes each set's parent its root. */
KERNEL flatten(RANGE, GLOBAL u32 *parents)
{
    FOR_EACH (s) {
        u32 parent = PEEK(&parents[s]);
        u32 root = parent == NONE ? NONE : find_root(parents, parent);
        if (root != parent)
            atomic_min(&parents[s], root);
    }
}

/* Flags both sets of each match, and moves those of the left input to the group `done`. */
KERNEL mark_matched(RANGE, struct matches matches, struct roster roster, u32 done,
                    GLOBAL u32 *matched, GLOBAL u32 *groups)
{
    FOR_EACH (k) {
        for (u32 side = 0; side < 2 && matches.overlaps[k]; side++) {
            u32 s = side ? matches.pairs[k].y : matches.pairs[k].x;
            if (PEEK(&matched[s]) || atomic_xchg(&matched[s], 1U))
                continue;
            if (roster.members.records[roster.members.starts[s]] < roster.left_records)
                groups[s] = done;
        }
    }
}

/* Takes a set out of its group once its last record is `taken`; the others were taken before. */
KERNEL drop_taken(RANGE, struct roster roster, GLOBAL const u8 *taken, GLOBAL u32 *groups)
{
    FOR_EACH (s)
        if (taken[roster.members.records[roster.members.starts[s + 1] - 1]])
            groups[s] = NONE;
}
