/* A union-find in which the lowest member of a tree is its root. Threads may share one. */
#ifndef SSJOIN_BASE_FOREST_H
#define SSJOIN_BASE_FOREST_H

#include "base/util.h"

static inline void forest_start(u32 *parents, u32 count)
{
    for (u32 i = 0; parents && i < count; i++)
        parents[i] = i;
}

static inline u32 forest_root(u32 *parents, u32 x)
{
    for (u32 parent; (parent = __atomic_load_n(&parents[x], __ATOMIC_RELAXED)) != x;) {
        u32 above = __atomic_load_n(&parents[parent], __ATOMIC_RELAXED);
        if (above != parent)
            __atomic_store_n(&parents[x], above, __ATOMIC_RELAXED);
        x = above;
    }
    return x;
}

static inline void forest_unite(u32 *parents, u32 x, u32 y)
{
    while ((x = forest_root(parents, x)) != (y = forest_root(parents, y))) {
        u32 high = x > y ? x : y;
        if (__atomic_compare_exchange_n(&parents[high], &high, x > y ? y : x, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return;
    }
}

/* Makes each member's parent its root. */
static inline void forest_flatten(u32 *parents, u32 count)
{
    for (u32 i = 0; i < count; i++)
        parents[i] = parents[parents[i]];
}

#endif
