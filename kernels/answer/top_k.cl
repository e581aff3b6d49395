/* Keeps the highest keys of each owner, without locks. A key moves down its owner's places, and
 * swaps with each lower one, so the floor is reached only by the `depth`-th highest. */
#include "answer/layout.h"

INLINE void top_k_offer(struct top_k top_k, u32 owner, u32 key)
{
    GLOBAL u32 *places = top_k.higher + (size_t)owner * (top_k.depth - 1);
    for (u32 i = 0; i + 1 < top_k.depth && key; i++)
        if (key > PEEK(&places[i]))
            key = min(key, atomic_max(&places[i], key));
    raise_to(&top_k.floors[owner], key);
}

INLINE u32 first_record(struct set_table set_table, u32 set)
{
    return set_table.members.records[set_table.members.starts[set]];
}
