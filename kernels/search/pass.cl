/* One query's pass over one panel: what it adds, and what its sums then tell; see accumulate.cl. */
#include "search/floor.cl"

struct panel_pass {
    u32 panel;
    u32 first; /* position */
    u32 cut;
    u32 level;     /* of the profiles, that holds the skipped tokens */
    float skipped; /* their norm; on a CPU the most that they add to a dot product */
    float least;   /* see least_added */
    float scale;   /* a sum is at least this many times its part of the dot product */
};

/* Sums stay below this bit of theirs, so that adding to a word compares them. */
INLINE u32 top_bit(u32 wide)
{
    return wide ? 1U << 31 : 1U << 15;
}

INLINE bool is_weighted(const struct accumulation *a)
{
    return a->rule.measure == MEASURE_TFIDF;
}

/* Whether sizes alone rule out all sets between two norms. A dot product is at most the
 * partner's squares times the query's copies. */
INLINE bool is_hopeless(const struct accumulation *a, const struct query *query, float floor,
                        float2 norms)
{
    float most = min(query->norm, norms.y);
    return is_weighted(a) ? GROUP == 1 && floor * query->norm > query->copies * norms.y
                          : dot_for(a->rule.measure, floor, query->norm, norms.x) > most * most;
}

/* The panels of a query, outward from its home. */
struct panel_order {
    u32 low; /* those from here up to `high` are done */
    u32 high;
};

/* NONE after the last. */
INLINE u32 next_panel(const struct accumulation *a, const struct query *query, float floor,
                      struct panel_order *order)
{
    u32 size = panel_size(a->postings.wide);
    for (;;) {
        bool down = order->low * size > query->range.low;
        bool up = order->high * size < query->range.high;
        if (!down && !up)
            return NONE;
        u32 panel =
            up && (!down || (order->high - order->low) % 2 == 0) ? order->high++ : --order->low;
        if (!is_hopeless(a, query, floor, a->postings.panel_norms[panel]))
            return panel;
    }
}

INLINE u32 first_panel(const struct accumulation *a, const struct query *query, float floor,
                       struct panel_order *order)
{
    order->low = order->high = query->range.home / panel_size(a->postings.wide);
    return query->range.low < query->range.high ? next_panel(a, query, floor, order) : NONE;
}

/* No dot product is above that of the norms, and each addition is rounded up by less than 1. */
INLINE float scale_for(const struct accumulation *a, const struct query *query, float2 norms)
{
    if (!is_weighted(a))
        return 1;
    return (float)(top_bit(a->postings.wide) - 1 - a->postings.largest) * ROUNDING_MARGIN /
           query->norm / norms.y;
}

INLINE void enter_panel(const struct accumulation *a, u32 panel, float scale,
                        LOCAL struct panel_pass *pass)
{
    pass->panel = panel;
    pass->first = panel * panel_size(a->postings.wide);
    pass->scale = scale;
}

/* A token's postings in a panel, and what each adds. */
struct posting_list {
    u32 start;
    u32 end;
    u32 gain;
};

/* What each of a token's postings adds to a dot product. */
INLINE float term_weight(struct term term)
{
    return (float)term.weight * (float)term.weight * (float)term.count;
}

INLINE u32 gain_of(const struct accumulation *a, float weight, float scale)
{
    return is_weighted(a) ? (u32)min(scale * weight, 0x1P31F) + 1 : 1;
}

INLINE struct posting_list list_of(const struct accumulation *a, uint2 span, struct term term,
                                   float scale)
{
    struct posting_list list = {span.x, span.y, gain_of(a, term_weight(term), scale)};
    return list;
}

INLINE float2 norms_of(const struct accumulation *a, const struct panel_pass *pass, u32 stretch)
{
    return a->postings.stretch_norms[pass->panel * STRETCHES + stretch];
}

INLINE u32 top_bits(u32 wide)
{
    return wide ? 0x80000000U : 0x80008000U;
}

/* Whether a stretch has only partners of the query. */
INLINE bool can_seed(const struct accumulation *a, const struct query *query,
                     const struct panel_pass *pass, u32 stretch)
{
    u32 size = stretch_size(a->postings.wide);
    u32 first = pass->first + stretch * size;
    return first >= query->range.low && min(first + size, a->postings.count) <= query->range.high &&
           first < a->postings.count &&
           (a->query_base != a->partner_base || query->range.home - first >= size);
}

/* A score that the stretch's set with this sum is sure to reach, as its bits. */
INLINE u32 seed_from(const struct accumulation *a, const struct query *query,
                     const struct panel_pass *pass, u32 stretch, u32 sum)
{
    float norm = norms_of(a, pass, stretch).y;
    float rounding =
        is_weighted(a)
            ? min(sqrt((float)(GROUP == 1 ? query->length : pass->cut)) * norm / WEIGHT_UNIT,
                  (float)a->postings.largest) +
                  1
            : 0;
    float dot = ((float)sum * ROUNDING_MARGIN - rounding) / pass->scale;
    return dot > 0 ? as_uint(estimate_score(a->rule.measure, dot, query->norm, norm)) : 0;
}

/* A sum that got its top bit. */
struct hit {
    u32 position;
    float added; /* the most that its sum may stand for */
};

/* Takes a word of a stretch, and which of its top bits is set: 1 for the highest, else 0. */
INLINE struct hit hit_at(const struct accumulation *a, const struct panel_pass *pass, u32 stretch,
                         u32 index, u32 upper, u32 word)
{
    u32 wide = a->postings.wide;
    struct hit hit = {pass->first + ((2 * (stretch * STRETCH_WORDS + index) + upper) >> wide),
                      (float)(wide ? word : word >> 16 * upper & 0xFFFF) * (1 / pass->scale)};
    return hit;
}

INLINE bool has_sums_in_range(const struct accumulation *a, const struct query *query,
                              const struct panel_pass *pass, u32 stretch)
{
    u32 size = stretch_size(a->postings.wide);
    u32 first = pass->first + stretch * size;
    return first < query->range.high && first + size > query->range.low;
}

INLINE bool is_in_range(const struct query *query, struct hit hit)
{
    return hit.position - query->range.low < query->range.high - query->range.low;
}

INLINE bool is_wanted(const struct accumulation *a, const struct query *query, u32 set)
{
    uint2 pair = (uint2)(a->query_base + query->range.set, a->partner_base + set);
    return pair.x == pair.y ? a->partner_sets[set].records > 1 : !is_skipped(a->skips, pair);
}
