/* accumulate.cl for a CPU: one work-item has the whole panel, and scans it in vectors. Most of its
 * time would go to waiting for memory, so each step reads ahead for many lists or sets at once. */
#include "search/add_cpu.cl"

#if GROUP == 1

#define MAX_SEEDS 256
#define HITS 48  /* are pruned together */
#define FOUND 64 /* matches are reported together */
#define QUEUED 8 /* sets are verified together */

/* A hit, and the tokens that its pass skipped. */
struct candidate {
    struct hit hit;
    u32 skipped;
};

struct core_memory {
    union sums sums;
    struct gathered gathered;
    uint2 spans[LISTS];
    u32 postings; /* in the spans */
    struct query_state state;
    struct skippable skippable;
    float weights[LISTS]; /* what the query's first tokens add to a dot product */
    struct candidate hits[HITS + FEW_POSTINGS + 2 * STRETCH_WORDS];
    u32 noted;
    u32 queue[QUEUED];
    u32 queued;
    u32 found_sets[FOUND];
    struct scored_pair found_pairs[FOUND];
    u32 found;
};

INLINE void seed_floor(const struct accumulation *a, const struct query *query,
                       const struct panel_pass *pass, const union sums *sums,
                       struct query_state *state)
{
    u32 seeds[MAX_SEEDS];
    u32 count = min(a->top, (u32)MAX_SEEDS / SEEDS_PER_BEST) * SEEDS_PER_BEST;
    u32 next = 0;
    bool plenty = min(query->range.high - query->range.low, panel_size(a->postings.wide)) >=
                  count * stretch_size(a->postings.wide);
    for (u32 i = 0; i < count; i++)
        seeds[i] = 0;
    for (u32 stretch = 0; stretch < STRETCHES; stretch++) {
        if (!can_seed(a, query, pass, stretch))
            continue;
        uint8 words = 0;
        uint8 lower = 0;
        for (u32 i = 0; i < STRETCH_VECTORS; i++) {
            words = max(words, sums->vectors[stretch * STRETCH_VECTORS + i]);
            lower = max(lower, sums->vectors[stretch * STRETCH_VECTORS + i] & 0xFFFF);
        }
        words = a->postings.wide ? words : max(words >> 16, lower);
        u32 highest[4];
        vstore4(max(words.lo, words.hi), 0, highest);
        if (plenty)
            highest[0] = max(max(highest[0], highest[1]), max(highest[2], highest[3]));
        for (u32 i = 0; i < (plenty ? 1 : 4); i++, next = next + 1 < count ? next + 1 : 0)
            seeds[next] = max(seeds[next], seed_from(a, query, pass, stretch, highest[i]));
    }
    for (u32 i = 0; i < count; i++)
        take_offer(a, query, state, as_float(seeds[i]), 1);
    state->held = 0;
}

INLINE struct amount dot_with(const struct accumulation *a, const struct query *query, u32 partner)
{
    struct amount dot = {0, 0, 0};
    u32 query_end = query->start + query->length;
    u32 end = a->partners.starts[partner + 1];
    for (u32 i = query->start, j = a->partners.starts[partner]; i < query_end && j < end;) {
        u32 mine = a->queries.tokens[i];
        u32 token = a->partners.tokens[j];
        /* A branch would be mispredicted. */
        u64 weight = (a->queries.weights ? a->queries.weights[mine] : 1) & 0 - (u32)(mine == token);
        add_product(&dot, weight * a->queries.counts[i], weight * a->partners.counts[j]);
        i += mine <= token;
        j += token <= mine;
    }
    return dot;
}

/* Matches wait a while, since the floor then passes most, and each report is an atomic step. */
INLINE void report_found(const struct accumulation *a, const struct query *query,
                         struct core_memory *w)
{
    for (u32 i = 0; i < w->found; i++)
        report(a, query, w->state.floor, w->found_sets[i], w->found_pairs[i]);
    w->found = 0;
}

INLINE void verify_queued(const struct accumulation *a, const struct query *query,
                          struct core_memory *w)
{
    u32 count = w->queued;
    for (u32 i = 0; i < count; i++) {
        u32 set = w->queue[i] = a->postings.sets[w->queue[i]];
        FETCH(a->partners.starts + set);
        FETCH(a->partners.squares + set);
        FETCH(a->partner_sets + set);
        if (a->top)
            FETCH(a->member_starts + set);
    }
    for (u32 i = 0; i < count; i++) {
        u32 set = w->queue[i];
        uint2 span = vload2(0, a->partners.starts + set);
#pragma unroll
        for (u32 line = 0; line < LINES; line++) {
            FETCH(a->partners.tokens + min(span.x + 16 * line, span.y));
            FETCH(a->partners.counts + min(span.x + 16 * line, span.y));
        }
        if (a->top)
            FETCH(a->members + a->member_starts[set]);
    }
    for (u32 i = 0; i < count; i++) {
        u32 set = w->queue[i];
        if (!is_wanted(a, query, set))
            continue;
        struct scored_pair found = describe(a, query, set);
        found.dot = dot_with(a, query, set);
        found = judge(a, query, &w->state, found);
        w->found_sets[w->found] = set;
        w->found_pairs[w->found] = found;
        w->found += found.records != 0;
        if (w->found == FOUND)
            report_found(a, query, w);
        if (!a->top || !found.records)
            continue;
        take_offer(a, query, &w->state, found.dot.value, found.records);
        if (is_at_floor(w->state.floor, found.dot.value))
            note_tie(a, &w->state, found);
    }
    w->queued = 0;
}

INLINE void enqueue(const struct accumulation *a, const struct query *query, struct core_memory *w,
                    u32 position)
{
    FETCH(a->postings.sets + position);
    w->queue[w->queued++] = position;
    if (w->queued == QUEUED)
        verify_queued(a, query, w);
}

/* Its profile is read later, so that it has time to arrive. */
INLINE void note_hit(const struct accumulation *a, const struct query *query,
                     const struct panel_pass *pass, struct core_memory *w, struct hit hit)
{
    struct candidate candidate = {hit, query->length - pass->cut};
    FETCH(a->postings.profiles + hit.position);
    w->hits[w->noted] = candidate;
    w->noted += is_in_range(query, hit);
}

INLINE void prune_hits(const struct accumulation *a, const struct query *query,
                       struct core_memory *w)
{
    for (u32 i = 0; i < w->noted; i++)
        if (may_reach(a, query, &w->skippable, w->hits[i].skipped, w->state.floor, w->hits[i].hit))
            enqueue(a, query, w, w->hits[i].hit.position);
    w->noted = 0;
}

INLINE bool is_any(uint8 lanes)
{
    ulong2 some = as_ulong4(lanes).lo | as_ulong4(lanes).hi;
    return (some.x | some.y) != 0;
}

INLINE void clear_stretch(uint8 *vectors)
{
#pragma unroll
    for (u32 i = 0; i < STRETCH_VECTORS; i++)
        vectors[i] = 0;
}

/* Lists the stretches that have a hit, and clears the others. */
INLINE u32 find_stretches(struct core_memory *w, u32 used, u32 bias, u32 tops, u32 *found)
{
    u32 count = 0;
    for (u32 stretch = 0; stretch < used; stretch++) {
        uint8 *vectors = w->sums.vectors + stretch * STRETCH_VECTORS;
        /* Of wide sums, the highest upper half with the highest lower one is at least any. */
        ushort16 highest = 0;
#pragma unroll
        for (u32 i = 0; i < STRETCH_VECTORS; i++)
            highest = max(highest, as_ushort16(vectors[i]));
        bool any = is_any((as_uint8(highest) + bias) & tops);
        found[count] = stretch;
        count += any;
        clear_stretch(w->sums.vectors + max(stretch, any * (u32)STRETCHES) * STRETCH_VECTORS);
    }
    return count;
}

INLINE void list_hits(const struct accumulation *a, const struct query *query,
                      const struct panel_pass *pass, struct core_memory *w, u32 stretch, u32 bias)
{
    /* In each lane, a bit for each vector's lower sum, and 16 bits on for its upper. */
    uint8 lanes = 0;
#pragma unroll
    for (u32 i = 0; i < STRETCH_VECTORS; i++)
        lanes |= ((w->sums.vectors[stretch * STRETCH_VECTORS + i] + bias) &
                  top_bits(a->postings.wide)) >>
                 (15 - i);
    u64 bits[4];
    vstore4(as_ulong4(lanes), 0, bits);
    for (u32 left =
             (bits[0] != 0) | (bits[1] != 0) << 1 | (bits[2] != 0) << 2 | (bits[3] != 0) << 3;
         left;) {
        u32 pair = bit_length(left) - 1;
        u32 bit = bit_length(bits[pair]) - 1;
        bits[pair] ^= 1UL << bit;
        left ^= (bits[pair] == 0) << pair;
        u32 index = bit % 16 * 8 + 2 * pair + bit / 32;
        note_hit(a, query, pass, w,
                 hit_at(a, pass, stretch, index, bit / 16 % 2,
                        w->sums.words[word_place(stretch, index)]));
    }
}

/* Finds a pass's hits among all sums, and clears those. */
INLINE void scan_sums(const struct accumulation *a, const struct query *query,
                      const struct panel_pass *pass, u32 used, struct core_memory *w)
{
    float floor = w->state.floor;
    u32 found[STRETCHES];
    u32 stretches = find_stretches(
        w, used, bias_for(a, query, pass, floor, a->postings.panel_norms[pass->panel]),
        top_bits(a->postings.wide), found);
    for (u32 i = 0; i < stretches; i++) {
        if (has_sums_in_range(a, query, pass, found[i]))
            list_hits(a, query, pass, w, found[i],
                      bias_for(a, query, pass, w->state.floor, norms_of(a, pass, found[i])));
        clear_stretch(w->sums.vectors + found[i] * STRETCH_VECTORS);
        if (w->noted >= HITS)
            prune_hits(a, query, w);
    }
}

/* Adds the gathered postings, finds the hits among just their sums, and clears those. */
INLINE void visit_sums(const struct accumulation *a, const struct query *query,
                       const struct panel_pass *pass, struct core_memory *w)
{
    u8 *bytes = (u8 *)&w->sums;
    u32 bar = top_bit(false) -
              (u16)bias_for(a, query, pass, w->state.floor, a->postings.panel_norms[pass->panel]);
    float unit = 1 / pass->scale;
    add_gathered(&w->gathered, &w->sums);
    ROLLED
    for (size_t first = 0; first < w->gathered.count; first += 8) {
#pragma unroll
        for (u32 i = 0; i < 8; i++) {
            u32 place = w->gathered.places[first + i];
            u32 sum = *(narrow_sum *)(bytes + place);
            *(narrow_sum *)(bytes + place) = 0;
            if (sum >= bar)
                note_hit(a, query, pass, w,
                         (struct hit){pass->first + place / 2, (float)sum * unit});
        }
    }
}

/* Starts the pass of a panel, or of NONE, and fetches its lists. */
INLINE struct panel_pass look_ahead(const struct accumulation *a, const struct query *query,
                                    u32 panel, struct core_memory *w)
{
    struct panel_pass pass = {panel, 0, 0, 0, 0, 0, 0};
    if (panel != NONE) {
        enter_panel(a, panel, scale_for(a, query, a->postings.panel_norms[panel]), &pass);
        choose_cut(a, query, &w->skippable, w->state.floor, &pass);
        w->postings = find_lists(a, query, &pass, 0, w->spans);
    }
    return pass;
}

/* Returns the pass of the `next` panel. */
INLINE struct panel_pass search_panel(const struct accumulation *a, const struct query *query,
                                      struct panel_pass pass, u32 next, bool seeds,
                                      struct core_memory *w)
{
    u32 size = stretch_size(a->postings.wide);
    u32 used = min((a->postings.count - pass.first + size - 1) / size, (u32)STRETCHES);
    bool few = w->postings <= FEW_POSTINGS && query->length <= LISTS && !a->postings.wide && !seeds;
    if (few)
        gather_lists(a, query, &pass, w->spans, w->weights, &w->gathered);
    else
        add_tokens(a, query, &pass, used, w->spans, &w->sums);
    if (seeds)
        seed_floor(a, query, &pass, &w->sums, &w->state);
    if (w->noted >= HITS / 2)
        prune_hits(a, query, w);
    struct panel_pass next_pass = look_ahead(a, query, next, w);
    if (few)
        visit_sums(a, query, &pass, w);
    else
        scan_sums(a, query, &pass, used, w);
    return next_pass;
}

INLINE void search_panels(const struct accumulation *a, const struct query *query,
                          struct core_memory *w)
{
    struct panel_order order;
    list_skippable(a, query, &w->skippable);
    for (u32 i = 0; i < min(query->length, (u32)LISTS); i++)
        w->weights[i] = term_weight(term_of(a, query, i));
    struct panel_pass pass = look_ahead(a, query, first_panel(a, query, w->state.floor, &order), w);
    for (bool seeds = a->top != 0; pass.panel != NONE; seeds = false)
        pass = search_panel(a, query, pass, next_panel(a, query, w->state.floor, &order), seeds, w);
    prune_hits(a, query, w);
}

KERNEL accumulate(struct accumulation a)
{
    struct core_memory w;
    for (u32 i = 0; i < PANEL_WORDS / 8; i++)
        w.sums.vectors[i] = 0;
    w.noted = w.queued = w.found = 0;
    for (u32 step = a.first_step + GROUP_ID; step < a.last_step; step += GROUPS) {
        struct query query = query_at(&a, step, GROUP_ID);
        start_state(&a, &query, &w.state);
        if (w.state.cut)
            search_panels(&a, &query, &w);
        else
            for (u32 position = query.range.low; position < query.range.high; position++)
                enqueue(&a, &query, &w, position);
        verify_queued(&a, &query, &w);
        report_found(&a, &query, &w);
        a.floors[query.range.set] = w.state.floor;
    }
}

#endif
