/* What sets.cl and long_sets.cl share. */
#include "corpus/layout.h"

/* What find_repeats writes for a token that its record has had `earlier` times before. */
INLINE u32 repeat_mark(u32 token, u32 earlier, u32 multiset)
{
    return multiset ? earlier : token | (earlier ? NONE : 0);
}
