/* The edit distance of two texts, by bit vectors: Myers (1999) for Levenshtein, Hyyro (2003) for
 * swaps, and Allison and Dix (1986) for insertions and deletions alone.
 *
 * The table of distances has the longer text down its side. It is worked through in squares of
 * LANES characters each way, and only where a path of few enough edits can pass. */
#include "corpus/layout.h"
#include "measure/edits.h"

#if GROUP == 1
#define LANES 64U
typedef u64 lanes;
#else
#define LANES 32U
typedef u32 lanes;
#endif
#define AHEAD 8    /* pairs whose texts a CPU fetches early */
#define LOW_BITS 7 /* of a character, by which it is looked up */

struct letters {
    GLOBAL const uint4 *quads;
    u32 size;
};

INLINE struct letters letters_of(GLOBAL const uint4 *quads, struct set set)
{
    struct letters text = {quads + set.start, set.size};
    return text;
}

INLINE u32 character(struct letters text, u32 i)
{
    return ((GLOBAL const u32 *)text.quads)[i];
}

/* Takes from 1 to LANES. */
INLINE lanes first_lanes(u32 count)
{
    return ~(lanes)0 >> (LANES - count);
}

/* Up to LANES characters, ready to be searched. A CPU has the lanes of each value of the low bits,
 * and a GPU, to stay in registers, those of each bit. Start it zeroed. */
struct pattern {
    lanes low[GROUP == 1 ? 1 << LOW_BITS : LOW_BITS];
};

/* Returns whether some have higher bits too. */
INLINE bool take_pattern(struct pattern *pattern, struct letters rows)
{
    u32 all = 0;
#if GROUP == 1
    ROLLED
    for (u32 i = 0; i < rows.size; i++) {
        pattern->low[character(rows, i) % (1 << LOW_BITS)] |= (lanes)1 << i;
        all |= character(rows, i);
    }
#else
    ROLLED
    for (u32 i = (rows.size + 3) / 4; i-- > 0;) {
        uint4 quad = rows.quads[i];
        u32 bytes = as_uint(convert_uchar4(quad));
        /* The product gathers one bit of each byte in its top four. */
#pragma unroll
        for (u32 bit = 0; bit < LOW_BITS; bit++)
            pattern->low[bit] =
                pattern->low[bit] << 4 | (bytes & 0x01010101U << bit) * (0x10204080U >> bit) >> 28;
        all |= quad.x | (quad.y + 1) | (quad.z + 1) | (quad.w + 1); /* NONE fills the last */
    }
#endif
    return all >> LOW_BITS != 0;
}

INLINE void drop_pattern(struct pattern *pattern, struct letters rows)
{
    ROLLED
    for (u32 i = 0; GROUP == 1 && i < rows.size; i++)
        pattern->low[character(rows, i) % (1 << LOW_BITS)] = 0;
}

/* The lanes that have `code`. Those past the rows mean nothing. */
INLINE lanes find_lanes(const struct pattern *pattern, struct letters rows, bool high, u32 code)
{
#if GROUP == 1
    lanes found = pattern->low[code % (1 << LOW_BITS)];
#else
    lanes found = ~0U;
#pragma unroll
    for (u32 bit = 0; bit < LOW_BITS; bit++)
        found &= ~(pattern->low[bit] ^ (u32)((int)(code << (31 - bit)) >> 31));
#endif
    if (high || code >> LOW_BITS) {
        ROLLED
        for (lanes left = found & first_lanes(rows.size); left; left &= left - 1)
            if (character(rows, bit_length(left & (0 - left)) - 1) != code)
                found ^= left & (0 - left);
    }
    return found;
}

/* An edge of a square: where the distance rises or falls by one along it, and where a swap may
 * cross it. */
struct edge {
    lanes rises;
    lanes falls;
    lanes swaps;
};

INLINE u32 change_along(struct edge edge, u32 count)
{
    return (u32)popcount(edge.rises & first_lanes(count)) -
           (u32)popcount(edge.falls & first_lanes(count));
}

/* The latest column. */
struct front {
    struct edge edge;
    lanes equal;
    lanes level; /* no more than the cell above and to the left */
};

/* Moves on by a column. The edges that it takes and returns have one lane: above and below it. */
INLINE struct edge advance(u32 measure, struct front *front, lanes equal, struct edge above)
{
    struct edge *side = &front->edge;
    if (measure == MEASURE_INDEL) {
        lanes matched = side->rises & equal;
        lanes sum = side->rises + matched + above.falls;
        lanes carry = (matched | (side->rises & ~sum)) >> (LANES - 1);
        side->rises = sum | (side->rises & ~equal);
        side->falls = ~side->rises;
        struct edge below = {carry ^ 1, carry, 0};
        return below;
    }
    lanes swaps = measure == MEASURE_OSA ? equal & ~front->level : 0;
    lanes starts = equal | above.falls;
    lanes level = (((starts & side->rises) + side->rises) ^ side->rises) | starts | side->falls |
                  ((swaps << 1 | above.swaps) & front->equal);
    lanes rises = side->falls | ~(level | side->rises);
    lanes falls = level & side->rises;
    struct edge below = {rises >> (LANES - 1), falls >> (LANES - 1), swaps >> (LANES - 1)};
    rises = rises << 1 | above.rises;
    side->rises = falls << 1 | above.falls | ~(level | rises);
    side->falls = level & rises;
    front->equal = equal;
    front->level = level;
    return below;
}

/* Takes a square's top edge, and returns its bottom one, which rises past the columns. */
INLINE struct edge cross_square(u32 measure, const struct pattern *pattern, struct letters rows,
                                bool high, struct letters columns, struct front *front,
                                struct edge top, bool plain)
{
    struct edge bottom = {~first_lanes(columns.size), 0, 0};
    ROLLED
    for (u32 first = 0; first < columns.size; first += 4) {
        uint4 quad = columns.quads[first / 4];
#pragma unroll
        for (u32 i = 0; i < 4; i++, quad = quad.yzwx) {
            u32 j = first + i;
            if (j >= columns.size)
                break;
            struct edge above = {plain ? 1 : top.rises >> j & 1, top.falls >> j & 1,
                                 top.swaps >> j & 1};
            struct edge below =
                advance(measure, front, find_lanes(pattern, rows, high, quad.x), above);
            bottom.rises |= below.rises << j;
            bottom.falls |= below.falls << j;
            bottom.swaps |= below.swaps << j;
        }
    }
    return bottom;
}

INLINE struct letters lanes_from(struct letters text, u32 first, u32 end)
{
    struct letters some = {text.quads + first / 4, min(end - first, LANES)};
    return some;
}

INLINE u32 banded_distance(u32 measure, struct pattern *pattern, struct letters x, struct letters y,
                           u32 most, GLOBAL struct edge *edges)
{
    const struct edge rising = {~(lanes)0, 0, 0};
    u32 excess = x.size - y.size;
    u32 reach = (most - excess) / 2 + 1; /* from the diagonals of the two ends; one is for swaps */
    u32 corner = 0;                      /* the distance at the top left of a row of squares */
    u32 to = 0;
    ROLLED
    for (u32 row = 0;; row += LANES) {
        struct letters rows = lanes_from(x, row, x.size);
        u32 end = row + rows.size;
        u32 covered = to;
        u32 next_from = sub_sat(end, excess + reach + 1) / LANES * LANES;
        u32 diagonal = sub_sat(end, excess); /* on which the distance never falls */
        u32 above = corner;
        u32 below = corner + rows.size;
        u32 least = 0;
        bool high = take_pattern(pattern, rows);
        struct front front = {rising, 0, 0};
        to = min(y.size, end + reach);
        ROLLED
        for (u32 j = sub_sat(row, excess + reach + 1) / LANES * LANES; j < to; j += LANES) {
            struct letters columns = lanes_from(y, j, to);
            struct edge top = rising;
            if (j < covered)
                top = edges[j / LANES];
            struct edge bottom =
                cross_square(measure, pattern, rows, high, columns, &front, top, false);
            edges[j / LANES] = bottom;
            corner = j == next_from ? below : corner;
            if (diagonal - j - 1 < columns.size)
                least = below + change_along(bottom, diagonal - j);
            above += change_along(top, columns.size);
            below += change_along(bottom, columns.size);
        }
        drop_pattern(pattern, rows);
        if (end == x.size)
            return above + change_along(front.edge, rows.size);
        if (least > most)
            return least;
    }
}

/* The distance, or if that is above `most`, some number that is too. */
INLINE u32 edit_distance(u32 measure, struct pattern *pattern, struct letters first,
                         struct letters second, u32 most, GLOBAL u64 *scratch)
{
    bool turned = first.size < second.size;
    struct letters x = {turned ? second.quads : first.quads, max(first.size, second.size)};
    struct letters y = {turned ? first.quads : second.quads, min(first.size, second.size)};
    if (x.size - y.size > most)
        return x.size - y.size;
    /* A common start changes nothing, and is quicker to compare. */
    ROLLED
    while (x.size > LANES && y.size > 4 && all(*x.quads == *y.quads)) {
        x.quads++;
        y.quads++;
        x.size -= 4;
        y.size -= 4;
    }
    if (x.size > LANES)
        return banded_distance(measure, pattern, x, y, most, (GLOBAL struct edge *)scratch);
    const struct edge rising = {~(lanes)0, 0, 0};
    struct front front = {rising, 0, 0};
    cross_square(measure, pattern, x, take_pattern(pattern, x), y, &front, rising, true);
    drop_pattern(pattern, x);
    return y.size + change_along(front.edge, x.size);
}

/* The edits with which two texts may reach `wanted`. Floats spare a division, and may allow one too
 * many. */
INLINE u32 most_edits(struct rule rule, float wanted, u32 a, u32 b)
{
    return min((u32)((float)edit_span(rule.measure, a, b) * (1 - wanted) + 0.02F),
               rule.edit_limit - 1);
}

/* The overlap of two texts if they match and may reach `wanted`, or else 0. */
INLINE u32 edit_overlap(struct rule rule, float wanted, struct pattern *pattern, struct letters x,
                        struct letters y, GLOBAL u64 *scratch)
{
    u32 most = most_edits(rule, wanted, x.size, y.size);
    u32 edits = edit_distance(rule.measure, pattern, x, y, most, scratch);
    return edits <= most && is_match(rule, edits + 1, x.size, y.size) ? edits + 1 : 0;
}
