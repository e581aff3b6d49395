/* Where a position's sum lies.
 *
 * A panel has STRETCHES stretches of STRETCH_WORDS words. A GPU's work-item takes one stretch, four
 * words at a time, so those of a group are interleaved. */
#include "search/postings.h"

#define PANEL_WORDS (STRETCHES * STRETCH_WORDS)

INLINE u32 stretch_size(u32 wide)
{
    return 2 * STRETCH_WORDS >> wide;
}

INLINE u32 panel_size(u32 wide)
{
    return 2 * PANEL_WORDS >> wide;
}

INLINE u32 word_place(u32 stretch, u32 word)
{
    return GROUP == 1 ? stretch * STRETCH_WORDS + word
                      : (word / 4 * STRETCHES + stretch) * 4 + word % 4;
}

/* Where a token's postings in a panel start and end. */
INLINE uint2 find_list(const struct postings *postings, u32 panel, u32 token)
{
    if (token >= postings->first_listed)
        return vload2(0, postings->directory + panel +
                             (token - postings->first_listed) * (postings->panels + 1));
    u32 size = panel_size(postings->wide);
    u32 end = postings->starts[token + 1];
    u32 start = lower_bound(postings->positions, postings->starts[token], end, panel * size);
    return (uint2)(start, lower_bound_from(postings->positions, start, end, (panel + 1) * size));
}

/* Where the places of a token's copies after the first end, and those after the second. */
INLINE GLOBAL u32 *repeat_ends(const struct postings *postings, u32 token, u32 panel)
{
    return postings->repeat_ends + 2 * ((token - postings->first_split) * postings->panels + panel);
}

INLINE GLOBAL ushort16 *masks_of(const struct postings *postings, u32 token, u32 panel)
{
    return postings->masks +
           (size_t)((token - postings->first_masked) * postings->panels + panel) * STRETCHES;
}

/* The lowest level of a profile that holds `token`. */
INLINE u32 tail_level(u32 token, u32 tokens)
{
    return min(bit_length((tokens - 1 - token) / FIRST_TAIL), TAIL_LEVELS - 1U);
}
