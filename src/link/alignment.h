/* Hyyrö's bit-vector algorithm for the optimal string alignment distance, between a pattern of 1 to
 * 64 symbols and a text that comes a symbol at a time. */
#ifndef SSJOIN_LINK_ALIGNMENT_H
#define SSJOIN_LINK_ALIGNMENT_H

#include "base/util.h"

struct alignment {
    u64 last; /* the bit of the pattern's last symbol */
    u32 edits;
    u64 rises;
    u64 falls;
    u64 zeros;
    u64 before;
};

static inline struct alignment start_alignment(u32 length)
{
    return (struct alignment){(u64)1 << ((length - 1) % 64), length, .rises = UINT64_MAX};
}

/* `equal` has a bit for each place of the symbol in the pattern. Returns the edits to the text so
 * far if `from_start`, and else to its nearest suffix. */
static inline u32 align_symbol(struct alignment *a, u64 equal, bool from_start)
{
    a->zeros = ((~a->zeros & equal) << 1 & a->before) |
               (((equal & a->rises) + a->rises) ^ a->rises) | equal | a->falls;
    u64 up = a->falls | ~(a->zeros | a->rises);
    u64 down = a->zeros & a->rises;
    a->edits += (u32)((up & a->last) != 0) - (u32)((down & a->last) != 0);
    up = up << 1 | from_start;
    a->rises = down << 1 | ~(a->zeros | up);
    a->falls = up & a->zeros;
    a->before = equal;
    return a->edits;
}

#endif
