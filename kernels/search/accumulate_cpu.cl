/* accumulate.cl for a CPU: one work-item has the whole panel, and scans it in vectors. Most of its
 * time would go to waiting for memory, so each step reads ahead for many lists or sets at once. */
#include "search/pass.cl"

#if GROUP == 1

#define STRETCH_VECTORS (STRETCH_WORDS / 8) /* at most 16 */
#define LISTS 64                            /* that are looked up before any is added */
#define MAX_SEEDS 256
#define HITS 64  /* are pruned together */
#define QUEUED 8 /* sets are verified together */
#define LINES 4  /* of a list are fetched ahead */

#define TOUCH(pointer) ((void)*(GLOBAL const volatile u8 *)(pointer))

/* One more stretch follows the panel, to be cleared in place of one that is still needed. */
union sums {
    uint8 vectors[PANEL_WORDS / 8 + STRETCH_VECTORS];
    u32 words[PANEL_WORDS];
    ushort16 halves[PANEL_WORDS / 8];
};

struct core_memory {
    union sums sums;
    uint2 spans[LISTS];
    struct query_state state;
    struct hit hits[HITS + 2 * STRETCH_WORDS];
    u32 queue[QUEUED];
    u32 queued;
};

typedef u16 __attribute__((may_alias)) narrow_sum;
typedef u32 __attribute__((may_alias)) wide_sum;

INLINE void add_list(const struct accumulation *a, union sums *sums, struct posting_list list)
{
    GLOBAL const u16 *place = a->postings.places + list.start;
    GLOBAL const u16 *end = a->postings.places + list.end;
    u8 *bytes = (u8 *)sums;
    if (a->postings.wide) {
        for (; place < end; place++)
            *(wide_sum *)(bytes + *place) += list.gain;
        return;
    }
    ROLLED
    for (; place + 8 <= end; place += 8) {
#pragma unroll
        for (u32 i = 0; i < 8; i++)
            *(narrow_sum *)(bytes + place[i]) += (u16)list.gain;
    }
    ROLLED
    for (; place < end; place++)
        *(narrow_sum *)(bytes + *place) += (u16)list.gain;
}

/* Of the tokens from `done`. */
INLINE void find_lists(const struct accumulation *a, const struct query *query, u32 panel, u32 done,
                       u32 count, uint2 *spans)
{
    for (u32 i = 0; i < count; i++) {
        u32 token = a->queries.tokens[query->start + done + i];
        spans[i] = find_list(&a->postings, panel, token);
        if (token >= a->postings.first_masked)
            spans[i].y = a->postings.repeat_ends[mask_list_of(&a->postings, token, panel)];
#pragma unroll
        for (u32 line = 0; line < LINES; line++)
            FETCH(a->postings.places + min(spans[i].x + 32 * line, spans[i].y));
    }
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
                       const struct panel_pass *pass, u32 used, struct core_memory *w)
{
    for (u32 done = 0; done < pass->cut; done += LISTS) {
        GLOBAL const ushort16 *masks[LISTS];
        u16 gains[LISTS];
        u32 masked = 0;
        u32 count = min(pass->cut - done, (u32)LISTS);
        if (done)
            find_lists(a, query, pass->panel, done, count, w->spans);
        for (u32 i = 0; i < count; i++) {
            struct term term = term_of(a, query, done + i);
            struct posting_list list = list_of(a, w->spans[i], term, pass->scale);
            if (term.token >= a->postings.first_masked) {
                masks[masked] =
                    a->postings.masks +
                    (size_t)mask_list_of(&a->postings, term.token, pass->panel) * STRETCHES;
#pragma unroll
                for (u32 line = 0; line < LINES; line++)
                    FETCH(masks[masked] + 2 * line);
                gains[masked++] = (u16)list.gain;
            }
            add_list(a, &w->sums, list);
        }
        if (masked)
            add_masks(&w->sums, used, masks, gains, masked);
    }
}

INLINE void seed_floor(const struct accumulation *a, const struct query *query,
                       const struct panel_pass *pass, const union sums *sums,
                       struct query_state *state)
{
    u32 seeds[MAX_SEEDS];
    u32 count = min(a->top, (u32)MAX_SEEDS / SEEDS_PER_BEST) * SEEDS_PER_BEST;
    u32 next = 0;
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
        for (u32 i = 0; i < 4; i++, next = next + 1 < count ? next + 1 : 0)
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
        if (mine == token) {
            u64 weight = a->queries.weights ? a->queries.weights[token] : 1;
            add_product(&dot, weight * a->queries.counts[i], weight * a->partners.counts[j]);
        }
        i += mine <= token;
        j += token <= mine;
    }
    return dot;
}

INLINE void verify_queued(const struct accumulation *a, const struct query *query,
                          struct core_memory *w)
{
    u32 count = w->queued;
    for (u32 i = 0; i < count; i++) {
        u32 set = w->queue[i] = a->postings.sets[w->queue[i]];
        u32 start = a->partners.starts[set];
        TOUCH(a->partners.tokens + start);
        TOUCH(a->partners.counts + start);
        TOUCH(a->partners.squares + set);
        TOUCH(a->partner_sets + set);
        if (a->top)
            TOUCH(a->members + a->member_starts[set]);
    }
    for (u32 i = 0; i < count; i++) {
        u32 set = w->queue[i];
        if (!is_wanted(a, query, set))
            continue;
        struct scored_pair found = describe(a, query, set);
        found.dot = dot_with(a, query, set);
        found = judge(a, query, &w->state, found);
        report(a, query, w->state.floor, set, found);
        if (!a->top || !found.records)
            continue;
        take_offer(a, query, &w->state, found.dot.value, found.records);
        if (is_at_floor(w->state.floor, found.dot.value))
            note_tie(a, &w->state, found);
    }
    w->queued = 0;
}

INLINE void prune_hits(const struct accumulation *a, const struct query *query,
                       const struct panel_pass *pass, struct core_memory *w, u32 count)
{
    for (u32 i = 0; i < count; i++)
        TOUCH(a->postings.profiles + w->hits[i].position);
    for (u32 i = 0; i < count; i++) {
        w->queue[w->queued] = w->hits[i].position;
        w->queued += may_reach(a, query, pass, w->state.floor, w->hits[i]);
        if (w->queued == QUEUED)
            verify_queued(a, query, w);
    }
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

/* Adds to the `count` hits, and returns how many there are then. */
INLINE u32 list_hits(const struct accumulation *a, const struct query *query,
                     const struct panel_pass *pass, struct core_memory *w, u32 stretch, u32 bias,
                     u32 count)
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
        w->hits[count] = hit_at(a, pass, stretch, index, bit / 16 % 2,
                                w->sums.words[word_place(stretch, index)]);
        count += is_in_range(query, w->hits[count]);
    }
    return count;
}

INLINE void look_ahead(const struct accumulation *a, const struct query *query, u32 panel,
                       struct core_memory *w)
{
    lower_cut(a, query, &w->state);
    if (panel != NONE)
        find_lists(a, query, panel, 0, min(w->state.cut, (u32)LISTS), w->spans);
}

INLINE void search_panel(const struct accumulation *a, const struct query *query, u32 panel,
                         u32 next, bool seeds, struct core_memory *w)
{
    struct panel_pass pass;
    lower_cut(a, query, &w->state);
    enter_panel(a, panel, scale_for(a, query, a->postings.panel_norms[panel]), &pass);
    follow_state(a, query, 0, &w->state, &pass);
    u32 size = stretch_size(a->postings.wide);
    u32 used = min((a->postings.count - pass.first + size - 1) / size, (u32)STRETCHES);
    add_tokens(a, query, &pass, used, w);
    if (seeds && pass.cut)
        seed_floor(a, query, &pass, &w->sums, &w->state);
    float floor = w->state.floor;
    pass.least = least_added(query, pass.skipped, floor);
    look_ahead(a, query, next, w);
    u32 found[STRETCHES];
    u32 stretches =
        find_stretches(w, used, bias_for(a, query, &pass, floor, a->postings.panel_norms[panel]),
                       top_bits(a->postings.wide), found);
    for (u32 i = 0, hits = 0; i < stretches; i++) {
        if (has_sums_in_range(a, query, &pass, found[i]))
            hits = list_hits(a, query, &pass, w, found[i],
                             bias_for(a, query, &pass, floor, norms_of(a, &pass, found[i])), hits);
        clear_stretch(w->sums.vectors + found[i] * STRETCH_VECTORS);
        if (hits >= HITS || i + 1 == stretches) {
            prune_hits(a, query, &pass, w, hits);
            hits = 0;
        }
    }
}

KERNEL accumulate(struct accumulation a)
{
    struct core_memory w;
    for (u32 i = 0; i < PANEL_WORDS / 8; i++)
        w.sums.vectors[i] = 0;
    w.queued = 0;
    for (u32 step = a.first_step + GROUP_ID; step < a.last_step; step += GROUPS) {
        struct query query = query_at(&a, step, GROUP_ID);
        struct panel_order order;
        start_state(&a, &query, &w.state);
        u32 panel = first_panel(&a, &query, w.state.floor, &order);
        look_ahead(&a, &query, panel, &w);
        for (bool seeds = a.top != 0; panel != NONE; seeds = false) {
            u32 next = next_panel(&a, &query, w.state.floor, &order);
            search_panel(&a, &query, panel, next, seeds, &w);
            panel = next;
        }
        verify_queued(&a, &query, &w);
        a.floors[query.range.set] = w.state.floor;
    }
}

#endif
