/* From sets, or bags, to vectors. */
#include "corpus/layout.h"

/* Where the copies of the token before `end` start. There may be millions. */
INLINE u32 run_start(GLOBAL const u32 *tokens, u32 end)
{
    u32 token = tokens[end - 1];
    u32 start = end - 1;
    for (; start > 0 && tokens[start - 1] == token; start--)
        if (end - start == 8)
            return lower_bound(tokens, 0, start, token);
    return start;
}

/* Writes each set's number of distinct shared tokens. */
KERNEL count_distinct(RANGE, struct sets sets, GLOBAL u32 *counts)
{
    FOR_EACH (s) {
        struct set set = sets.at[s];
        GLOBAL const u32 *tokens = (GLOBAL const u32 *)(sets.quads + set.start);
        u32 count = 0;
        for (u32 end = set.size; end > set.unshared; end = run_start(tokens, end))
            count++;
        counts[s] = count;
    }
}

/* Puts the word for `place` before those that follow it, and writes four at once where it can: a
 * GPU's neighbouring work-items write far apart. The set's places are from `span.x` up to `span.y`.
 */
INLINE void put_word(GLOBAL u32 *words, uint4 *held, u32 place, uint2 span, u32 word)
{
    *held = (*held).xxyz; /* Oclgrind 21.10 crashes on a vector of three */
    (*held).x = word;
    if (GROUP == 1 || (place & ~3U) < span.x || (place | 3) >= span.y)
        words[place] = word;
    else if (place % 4 == 0)
        *(GLOBAL uint4 *)(words + place) = *held;
}

/* Takes the scan of those in `starts`. Raises *bits to the length of each sum of squares. */
KERNEL write_vectors(RANGE, struct sets sets, u32 ranked, struct vectors vectors, GLOBAL u32 *bits)
{
    FOR_EACH (s) {
        struct set set = sets.at[s];
        GLOBAL const u32 *tokens = (GLOBAL const u32 *)(sets.quads + set.start);
        struct amount squares = {0, 0, 0};
        uint2 span = vload2(0, vectors.starts + s);
        u32 place = span.y;
        uint4 held[3] = {0, 0, 0};
        for (u32 end = set.size, start; end > 0; end = start) {
            start = run_start(tokens, end);
            u32 index = weight_index(tokens[start], ranked);
            u64 weight = (u64)(end - start) * (vectors.weights ? vectors.weights[index] : 1);
            add_product(&squares, weight, weight);
            squares.value = sqrt(amount_float(squares));
            if (end > set.unshared) {
                put_word(vectors.tokens, &held[0], --place, span, index);
                put_word(vectors.counts, &held[1], place, span, end - start);
                put_word((GLOBAL u32 *)vectors.tails, &held[2], place, span,
                         as_uint(squares.value));
            }
        }
        vectors.squares[s] = squares;
        raise_to(bits, squares.high ? 64 + bit_length(squares.high) : bit_length(squares.low));
    }
}
