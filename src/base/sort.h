/* The host's radix sort. */
#ifndef SSJOIN_BASE_SORT_H
#define SSJOIN_BASE_SORT_H

#include "base/pool.h"
#include "base/util.h"

struct keyed {
    u32 key;
    u32 value;
};

/* Sorts stably by the keys' bits from `from` up to `to`. Returns whichever of the two arrays then
 * has the items. `pool` may be NULL. */
struct keyed *sort_keyed(struct pool *pool, struct keyed *items, struct keyed *spare, size_t count,
                         u32 from, u32 to);

#endif
