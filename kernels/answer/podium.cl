/* Keeps the highest keys of each owner, without locks. A key moves down its owner's places, and
 * swaps with each lower one, so the floor is reached only by the `depth`-th highest. */
#include "answer/layout.h"

INLINE void podium_offer(struct podium podium, u32 owner, u32 key)
{
    GLOBAL u32 *places = podium.higher + (size_t)owner * (podium.depth - 1);
    for (u32 i = 0; i + 1 < podium.depth && key; i++)
        if (key > PEEK(&places[i]))
            key = min(key, atomic_max(&places[i], key));
    raise_to(&podium.floors[owner], key);
}

INLINE u32 first_record(struct roster roster, u32 set)
{
    return roster.members.records[roster.members.starts[set]];
}
