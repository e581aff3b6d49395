/* Shares records out by their token slots. Record r has the position starts[r] + r, so that neither
 * long records nor a million empty ones land together, and a *window* is WINDOW positions. */
#include "corpus/layout.h"

#define WINDOW (WINDOW_QUARTERS * LONG_RECORD / 4)

/* The first record from a position on. */
INLINE u32 record_from(struct slots slots, u64 position)
{
    u32 r = 0;
    ROLLED
    for (u32 count = slots.records + 1; count > 1; count -= count / 2) {
        u32 middle = r + count / 2 - 1;
        r = (u64)slots.starts[middle] + middle < position ? middle + 1 : r;
    }
    return r;
}

/* The first of the window's records, and that of the next. */
INLINE uint2 records_in(struct slots slots, u32 window)
{
    return (uint2)(record_from(slots, (u64)window * WINDOW),
                   record_from(slots, (u64)(window + 1) * WINDOW));
}

/* Fills a sorted set's last quad. */
INLINE void pad_set(struct sorted_records sorted, u32 k)
{
    GLOBAL u32 *set = (GLOBAL u32 *)(sorted.quads + sorted.quad_starts[k]);
    for (u32 i = sorted.sizes[k]; i % 4; i++)
        set[i] = NONE;
}
