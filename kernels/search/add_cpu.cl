/* How a CPU adds a query's postings in a panel to their sums; see accumulate_cpu.cl. */
#include "search/skipped.cl"

#if GROUP == 1

#define STRETCH_VECTORS (STRETCH_WORDS / 8) /* at most 16 */
#define LISTS 64                            /* that are looked up before any is added */
#define LINES 4                             /* of a list are fetched ahead */

/* Up to so many postings in a panel, to visit their sums again is quicker than to scan all. */
#define FEW_POSTINGS (PANEL_WORDS / 6)

/* One more stretch follows the panel, to be cleared in place of one that is still needed. */
union sums {
    uint8 vectors[PANEL_WORDS / 8 + STRETCH_VECTORS];
    u32 words[PANEL_WORDS];
    ushort16 halves[PANEL_WORDS / 8];
};

/* So few postings. They are followed by some that add nothing to the first sum. */
struct gathered {
    u16 places[FEW_POSTINGS + 32];
    u16 gains[FEW_POSTINGS + 32];
    u32 count;
};

/* Sixteen places or gains, with no alignment. */
struct __attribute__((packed, may_alias)) places {
    ushort16 all;
};

typedef u16 __attribute__((may_alias)) narrow_sum;
typedef u32 __attribute__((may_alias)) wide_sum;

INLINE void add_at(union sums *sums, bool wide, u32 place, u32 gain)
{
    if (wide)
        *(wide_sum *)((u8 *)sums + place) += gain;
    else
        *(narrow_sum *)((u8 *)sums + place) += (u16)gain;
}

INLINE void add_list(const struct accumulation *a, union sums *sums, bool wide,
                     struct posting_list list)
{
    GLOBAL const u16 *place = a->postings.places + list.start;
    GLOBAL const u16 *end = a->postings.places + list.end;
    ROLLED
    for (; place + 8 <= end; place += 8) {
#pragma unroll
        for (u32 i = 0; i < 8; i++)
            add_at(sums, wide, place[i], list.gain);
    }
    ROLLED
    for (; place < end; place++)
        add_at(sums, wide, *place, list.gain);
}

/* Of the tokens from `done`. Those that are skipped have only their repeats. Returns the
 * number of postings. */
INLINE u32 find_lists(const struct accumulation *a, const struct query *query,
                      const struct panel_pass *pass, u32 done, uint2 *spans)
{
    u32 postings = 0;
    ROLLED
    for (u32 i = 0; i < min(query->length - done, (u32)LISTS); i++) {
        u32 token = a->queries.tokens[query->start + done + i];
        uint2 span = find_list(&a->postings, pass->panel, token);
        if (done + i >= pass->cut)
            span.y = repeat_ends(&a->postings, token, pass->panel)[skipped_copies(a, token) - 1];
        spans[i] = span;
        postings += span.y - span.x;
#pragma unroll
        for (u32 line = 0; line < LINES; line++)
            FETCH(a->postings.places + min(span.x + 32 * line, span.y + 32));
    }
    return postings;
}

#define HALF (STRETCH_VECTORS < 8 ? STRETCH_VECTORS : 8) /* sums that stay in registers */

INLINE void add_masks(union sums *sums, u32 used, GLOBAL const ushort16 **masks, const u16 *gains,
                      u32 count)
{
    ROLLED
    for (u32 stretch = 0; stretch < used; stretch++) {
#pragma unroll
        for (u32 from = 0; from < STRETCH_VECTORS; from += HALF) {
            ushort16 *some = sums->halves + stretch * STRETCH_VECTORS + from;
            ushort16 held[HALF];
#pragma unroll
            for (u32 j = 0; j < HALF; j++)
                held[j] = some[j];
            ROLLED
            for (u32 i = 0; i < count; i++) {
                ushort16 mask = masks[i][stretch];
                ushort16 gain = gains[i];
                FETCH(masks[i] + stretch + 2 * LINES);
#pragma unroll
                for (u32 j = 0; j < HALF; j++)
                    held[j] += as_ushort16((mask & (u16)(1U << (from + j))) == (u16)0) & gain;
            }
#pragma unroll
            for (u32 j = 0; j < HALF; j++)
                some[j] = held[j];
        }
    }
}

/* The first LISTS of the spans are in place. */
INLINE void add_tokens(const struct accumulation *a, const struct query *query,
                       const struct panel_pass *pass, u32 used, uint2 *spans, union sums *sums)
{
    for (u32 done = 0; done < query->length; done += LISTS) {
        GLOBAL const ushort16 *masks[LISTS];
        u16 gains[LISTS];
        u32 masked = 0;
        u32 count = min(query->length - done, (u32)LISTS);
        if (done)
            find_lists(a, query, pass, done, spans);
        for (u32 i = 0; i < count; i++) {
            struct term term = term_of(a, query, done + i);
            struct posting_list list = list_of(a, spans[i], term, pass->scale);
            if (term.token >= a->postings.first_masked && done + i < pass->cut) {
                list.end = repeat_ends(&a->postings, term.token, pass->panel)[0];
                masks[masked] = masks_of(&a->postings, term.token, pass->panel);
#pragma unroll
                for (u32 line = 0; line < LINES; line++)
                    FETCH(masks[masked] + 2 * line);
                gains[masked++] = (u16)list.gain;
            }
            if (a->postings.wide)
                add_list(a, sums, true, list);
            else
                add_list(a, sums, false, list);
        }
        if (masked)
            add_masks(sums, used, masks, gains, masked);
    }
}

/* Lays short lists end to end, since the end of each loop over one would be mispredicted.
 * Takes what each token adds to a dot product. */
INLINE void gather_lists(const struct accumulation *a, const struct query *query,
                         const struct panel_pass *pass, const uint2 *spans, const float *weights,
                         struct gathered *out)
{
    u32 count = 0;
    ROLLED
    for (u32 i = 0; i < query->length; i++) {
        uint2 span = spans[i];
        ushort16 gain = (u16)gain_of(a, weights[i], pass->scale);
        u32 at = 0;
        ROLLED
        do {
#pragma unroll
            for (u32 j = 0; j < 2; j++) {
                ((struct places *)(out->places + count + at))[j] =
                    ((GLOBAL const struct places *)(a->postings.places + span.x + at))[j];
                ((struct places *)(out->gains + count + at))[j].all = gain;
            }
            at += 32;
        } while (span.x + at < span.y);
        count += span.y - span.x;
    }
    ((struct places *)(out->places + count))->all = 0;
    ((struct places *)(out->gains + count))->all = 0;
    out->count = count;
}

INLINE void add_gathered(const struct gathered *gathered, union sums *sums)
{
    ROLLED
    for (size_t first = 0; first < gathered->count; first += 8) {
#pragma unroll
        for (u32 i = 0; i < 8; i++)
            add_at(sums, false, gathered->places[first + i], gathered->gains[first + i]);
    }
}

#endif
