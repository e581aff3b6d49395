/* A union-find. A member's parent is never above it, so there are no cycles, and a stale parent is
 * still an ancestor. */

/* The walk halves its path. */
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

INLINE void join_trees(GLOBAL u32 *parents, u32 x, u32 y)
{
    if (PEEK(&parents[x]) == PEEK(&parents[y]))
        return;
    x = find_root(parents, x);
    y = find_root(parents, y);
    while (x != y) {
        u32 high = max(x, y);
        y = min(x, y);
        x = atomic_cmpxchg(&parents[high], high, y);
        x = x == high ? y : find_root(parents, x);
    }
}

/* Makes a member's parent its root, unless it is NONE. */
INLINE void hang_on_root(GLOBAL u32 *parents, u32 s)
{
    u32 parent = PEEK(&parents[s]);
    u32 root = parent == NONE ? NONE : find_root(parents, parent);
    if (root != parent)
        atomic_min(&parents[s], root);
}
