/* The accumulators: the search for weights, and for low or no thresholds. A work-group takes one
 * query through the panels, outward from those of its own norm.
 *
 * In a panel it adds a gain for each posting of its tokens to that set's sum, in local memory. It
 * skips the commonest tokens, which have most postings, while they alone cannot reach its floor.
 * Sums that could reach it with those are pruned by their sets' profiles, and the few that are left
 * are verified in integers. In a search for the best, the first panel's highest sums give a first
 * floor, and the matches raise it.
 *
 * This is the shape for a GPU; accumulate_cpu.cl has the other. */
#include "primitives/wide.cl"
#include "search/skipped.cl"

#if GROUP > 1

#define SUBGROUP (GROUP < 32 ? GROUP : 32) /* work-items that share a list */
#define SUBGROUPS (GROUP / SUBGROUP)
#define QUEUED (OFFERS < 40 ? OFFERS : 40) /* leaves local memory for one more group */

/* Each step waits for memory, so hits and partners gather over panels until there are this many. */
#define ENOUGH_NOTED (GROUP / 2)
#define ENOUGH_QUEUED (QUEUED < 16 ? QUEUED : 16)

struct group_memory {
    uint4 sums[PANEL_WORDS / 4];
    struct scored_pair scored[QUEUED];
    struct query_state state;
    struct panel_pass pass; /* the next, once the additions of this one are done */
    struct term terms[GROUP];
    struct posting_list lists[GROUP];
    struct hit hits[GROUP]; /* all of passes with the same cut */
    u32 queue[QUEUED];
    u32 dots[4 * QUEUED]; /* the sums of their parts' lowest words, and of the rest */
    struct offers offers;
    u32 noted;
    u32 queued;
};

INLINE void add_at(LOCAL uint4 *sums, u32 place, u32 gain)
{
    atomic_add((LOCAL u32 *)((LOCAL u8 *)sums + (place & 0xFFFC)), gain << (place << 3));
}

/* Adds those of two postings whose bit in `live` is set. */
INLINE void add_two(LOCAL uint4 *sums, u32 places, u32 gain, u32 live)
{
    add_at(sums, places, live & 1 ? gain : 0);
    add_at(sums, places >> 16, live & 2 ? gain : 0);
}

/* A work-item's run of postings. It reads one while it adds another. */
struct posting_run {
    uint4 places;
    u32 gain;
    u32 live;
};

INLINE void add_eight(LOCAL uint4 *sums, struct posting_run eight)
{
    if (!eight.live)
        return;
    add_two(sums, eight.places.x, eight.gain, eight.live);
    add_two(sums, eight.places.y, eight.gain, eight.live >> 2);
    add_two(sums, eight.places.z, eight.gain, eight.live >> 4);
    add_two(sums, eight.places.w, eight.gain, eight.live >> 6);
}

/* The subgroups take the lists from the longest, in turns that go to and fro. */
struct list_cursor {
    struct posting_list list;
    u32 from;
    u32 turn;
};

INLINE bool has_more(const struct list_cursor *cursor, u32 count)
{
    return cursor->from < cursor->list.end || cursor->turn < count;
}

INLINE struct posting_run read_eight(const struct accumulation *a,
                                     LOCAL const struct posting_list *lists, u32 count,
                                     struct list_cursor *cursor)
{
    struct posting_run eight = {0, 0, 0};
    if (cursor->from >= cursor->list.end) {
        if (cursor->turn >= count)
            return eight;
        cursor->list = lists[count - 1 - cursor->turn];
        cursor->from = cursor->list.start & ~7U;
        cursor->turn = (cursor->turn + SUBGROUPS) ^ (SUBGROUPS - 1);
    }
    u32 at = cursor->from + LOCAL_ID % SUBGROUP * 8;
    cursor->from += 8 * SUBGROUP;
    if (at < cursor->list.end) {
        eight.places = ((GLOBAL const uint4 *)a->postings.places)[at / 8];
        eight.gain = cursor->list.gain;
        eight.live =
            0xFFU << sub_sat(cursor->list.start, at) & 0xFFU >> sub_sat(at + 8, cursor->list.end);
    }
    return eight;
}

INLINE void add_lists(const struct accumulation *a, LOCAL struct group_memory *w, u32 count)
{
    struct list_cursor cursor = {{0, 0, 0}, 0, LOCAL_ID / SUBGROUP};
    struct posting_run first = read_eight(a, w->lists, count, &cursor);
    ROLLED
    while (has_more(&cursor, count)) {
        struct posting_run second = read_eight(a, w->lists, count, &cursor);
        add_eight(w->sums, first);
        first = read_eight(a, w->lists, count, &cursor);
        add_eight(w->sums, second);
    }
    add_eight(w->sums, first);
}

/* The lists of the first GROUP tokens are in place. */
INLINE void add_tokens(const struct accumulation *a, const struct query *query,
                       const struct panel_pass *pass, LOCAL struct group_memory *w)
{
    for (u32 done = 0;; done += GROUP) {
        add_lists(a, w, min(pass->cut - done, (u32)GROUP));
        SYNC();
        if (pass->cut - done <= GROUP)
            return;
        if (done + GROUP + LOCAL_ID < pass->cut) {
            struct term term = term_of(a, query, done + GROUP + LOCAL_ID);
            w->lists[LOCAL_ID] =
                list_of(a, find_list(&a->postings, pass->panel, term.token), term, pass->scale);
        }
        SYNC();
    }
}

INLINE u32 highest_sum(LOCAL const struct group_memory *w, u32 wide)
{
    uint4 words = 0;
    uint4 lower = 0;
    for (u32 i = 0; i < STRETCH_WORDS / 4; i++) {
        uint4 four = w->sums[i * GROUP + LOCAL_ID];
        words = max(words, four);
        lower = max(lower, four & 0xFFFF);
    }
    words = wide ? words : max(words >> 16, lower);
    return max(max(words.x, words.y), max(words.z, words.w));
}

/* For each 16 words of the item's stretch, 16 bits for their lower sums and 16 for their upper. */
INLINE u64 find_hits(LOCAL const struct group_memory *w, u32 bias, u32 tops)
{
    u32 hits[2] = {0, 0};
#pragma unroll
    for (u32 i = 0; i < STRETCH_WORDS; i += 4) {
        uint4 four = (w->sums[i / 4 * GROUP + LOCAL_ID] + bias) & tops;
        hits[i / 16] |= (four.x >> 3 | four.y >> 2 | four.z >> 1 | four.w) >> (12 - i % 16);
    }
    return (u64)hits[1] << 32 | hits[0];
}

/* Returns the hits that found no room. */
INLINE u64 note_hits(const struct accumulation *a, const struct panel_pass *pass,
                     LOCAL struct group_memory *w, u64 hits)
{
    u32 place = hits ? atomic_add(&w->noted, (u32)popcount(hits)) : 0;
    ROLLED
    for (; hits && place < GROUP; place++) {
        u32 bit = bit_length(hits) - 1;
        u32 index = bit / 32 * 16 + bit % 16;
        w->hits[place] = hit_at(a, pass, LOCAL_ID, index, bit / 16 % 2,
                                ((LOCAL const u32 *)w->sums)[word_place(LOCAL_ID, index)]);
        hits ^= 1UL << bit;
    }
    return hits;
}

/* The part of the dot product that `lane` of a team finds. */
INLINE struct amount dot_part(const struct accumulation *a, const struct query *query,
                              LOCAL const struct term *terms, u32 partner, u32 lane)
{
    struct amount dot = {0, 0, 0};
    u32 end = a->partners.starts[partner + 1];
    u32 held = min(query->length, (u32)GROUP);
    ROLLED
    for (u32 j = a->partners.starts[partner] + lane; j < end; j += 2 * TEAM) {
        u32 tokens[2];
        u32 counts[2];
        u32 places[2] = {0, 0};
#pragma unroll
        for (u32 k = 0; k < 2; k++) {
            tokens[k] = a->partners.tokens[min(j + k * TEAM, end - 1)];
            counts[k] = j + k * TEAM < end ? a->partners.counts[j + k * TEAM] : 0;
        }
        ROLLED
        for (u32 count = held; count > 1; count -= count / 2)
#pragma unroll
            for (u32 k = 0; k < 2; k++)
                places[k] += terms[places[k] + count / 2].token <= tokens[k] ? count / 2 : 0;
#pragma unroll
        for (u32 k = 0; k < 2; k++) {
            if (places[k] == GROUP - 1)
                places[k] = lower_bound(a->queries.tokens + query->start, places[k],
                                        query->length - 1, tokens[k]);
            struct term term = term_at(a, query, terms, places[k]);
            if (term.token == tokens[k])
                add_product(&dot, (u64)term.weight * term.count, (u64)term.weight * counts[k]);
        }
    }
    return dot;
}

INLINE void judge_queued(const struct accumulation *a, const struct query *query,
                         LOCAL struct group_memory *w, u32 i)
{
    LOCAL u32 *words = w->dots + 4 * i;
    u64 upper = ((u64)words[3] << 32 | words[2]) + words[1];
    struct scored_pair found = w->scored[i];
    found.dot.low = upper << 32 | words[0];
    found.dot.high = (u32)(upper >> 32);
    words[0] = words[1] = words[2] = words[3] = 0;
    w->scored[i] = found = judge(a, query, &w->state, found);
    w->offers.scores[i] = found.records ? as_uint(found.dot.value) : 0;
    w->offers.records[i] = found.records;
    w->offers.places[i] = 0;
}

INLINE void verify_queued(const struct accumulation *a, const struct query *query,
                          LOCAL struct group_memory *w, u32 count)
{
    u32 mine = GROUP - 1 - LOCAL_ID;
    if (mine < count)
        w->scored[mine] = describe(a, query, w->queue[mine]);
    ROLLED
    for (u32 item = LOCAL_ID; item < count * TEAM; item += GROUP) {
        struct amount part = dot_part(a, query, w->terms, w->queue[item / TEAM], item % TEAM);
        add_wide_local(w->dots + item / TEAM * 4, (u32)part.low);
        add_wide_local(w->dots + item / TEAM * 4 + 2, (u64)part.high << 32 | part.low >> 32);
    }
    SYNC();
    if (mine < count)
        judge_queued(a, query, w, mine);
    if (LOCAL_ID == 0)
        w->queued = 0;
    SYNC();
    if (a->top) {
        take_offers(a, query, &w->state, &w->offers, count);
        lower_cut(a, query, w->terms, &w->state);
        float floor = w->state.floor;
        for (u32 i = 0; mine == 0 && i < count; i++)
            if (is_at_floor(floor, as_float(w->offers.scores[i])))
                note_tie(a, &w->state, w->scored[i]);
    }
    if (mine < count)
        report(a, query, w->state.floor, w->queue[mine], w->scored[mine]);
    SYNC();
}

/* Queues the partners whose profiles pass, and verifies them once there are `enough`. */
INLINE void prune_noted(const struct accumulation *a, const struct query *query,
                        const struct panel_pass *pass, LOCAL struct group_memory *w, u32 count,
                        u32 enough)
{
    bool waits = LOCAL_ID < count && is_in_range(query, w->hits[LOCAL_ID]);
    u32 set = waits ? a->postings.sets[w->hits[LOCAL_ID].position] : 0;
    u32 queued;
    do {
        waits = waits && may_reach(a, query, pass, w->state.floor, w->hits[LOCAL_ID]) &&
                is_wanted(a, query, set);
        u32 place = waits ? atomic_inc(&w->queued) : QUEUED;
        if (place < QUEUED) {
            w->queue[place] = set;
            waits = false;
        }
        SYNC();
        queued = w->queued;
        if (LOCAL_ID == 0)
            w->noted = 0;
        if (queued >= enough)
            verify_queued(a, query, w, min(queued, (u32)QUEUED));
    } while (queued > QUEUED);
    if (LOCAL_ID == 0)
        follow_state(a, query, w->terms, &w->state, &w->pass);
    SYNC();
}

/* The offers are empty. */
INLINE void seed_floor(const struct accumulation *a, const struct query *query,
                       const struct panel_pass *pass, LOCAL struct group_memory *w)
{
    u32 count = min(a->top * SEEDS_PER_BEST, (u32)OFFERS);
    if (can_seed(a, query, pass, LOCAL_ID))
        atomic_max(&w->offers.scores[LOCAL_ID % count],
                   seed_from(a, query, pass, LOCAL_ID, highest_sum(w, a->postings.wide)));
    SYNC();
    take_offers(a, query, &w->state, &w->offers, count);
    lower_cut(a, query, w->terms, &w->state);
    if (LOCAL_ID == 0)
        w->state.held = 0;
    SYNC();
}

INLINE void clear_sums(LOCAL struct group_memory *w)
{
#pragma unroll
    for (u32 i = 0; i < STRETCH_WORDS / 4; i++)
        w->sums[i * GROUP + LOCAL_ID] = 0;
}

/* What a work-item reads for a panel, a pass before it is needed. Only those with a token do. */
struct preview {
    u32 panel;
    uint2 span; /* of its token's list */
    float2 norms;
};

INLINE struct preview preview_of(const struct accumulation *a, LOCAL const struct group_memory *w,
                                 u32 panel)
{
    struct preview preview = {panel, 0, 1};
    if (panel != NONE && LOCAL_ID < w->state.cut)
        preview.span = find_list(&a->postings, panel, w->terms[LOCAL_ID].token);
    if (panel != NONE)
        preview.norms = a->postings.panel_norms[panel];
    return preview;
}

INLINE void prepare_pass(const struct accumulation *a, const struct query *query,
                         struct preview next, LOCAL struct group_memory *w)
{
    float scale = scale_for(a, query, next.norms);
    w->lists[LOCAL_ID] = list_of(a, next.span, w->terms[LOCAL_ID], scale);
    if (LOCAL_ID == 0)
        enter_panel(a, next.panel, scale, &w->pass);
}

/* Returns whether another follows. */
INLINE bool search_panel(const struct accumulation *a, const struct query *query,
                         struct panel_order *order, bool first, LOCAL struct group_memory *w)
{
    struct panel_pass pass = w->pass;
    bool guides = LOCAL_ID < max(pass.cut, 1U);
    struct preview next = {NONE, 0, 1};
    if (guides)
        next = preview_of(a, w, next_panel(a, query, w->state.floor, order));
    float2 norms = norms_of(a, &pass, LOCAL_ID);
    add_tokens(a, query, &pass, w);
    if (first && a->top && a->top <= OFFERS) {
        seed_floor(a, query, &pass, w);
        pass.least = least_added(query, pass.skipped, w->state.floor);
    }
    if (guides)
        prepare_pass(a, query, next, w);
    u64 hits = has_sums_in_range(a, query, &pass, LOCAL_ID)
                   ? find_hits(w, bias_for(a, query, &pass, w->state.floor, norms),
                               top_bits(a->postings.wide))
                   : 0;
    bool prunes = first;
    bool last;
    u32 noted;
    do {
        hits = note_hits(a, &pass, w, hits);
        if (!hits)
            clear_sums(w);
        SYNC();
        noted = w->noted;
        last = w->pass.panel == NONE;
        prunes |= last || noted >= ENOUGH_NOTED;
        if (prunes)
            prune_noted(a, query, &pass, w, min(noted, (u32)GROUP),
                        last && noted <= GROUP ? 1 : ENOUGH_QUEUED);
    } while (noted > GROUP);
    return !last;
}

INLINE void start_query(const struct accumulation *a, const struct query *query,
                        LOCAL struct group_memory *w)
{
    if (LOCAL_ID < query->length)
        w->terms[LOCAL_ID] = term_of(a, query, LOCAL_ID);
    if (LOCAL_ID < OFFERS) {
        w->offers.scores[LOCAL_ID] = w->offers.places[LOCAL_ID] = 0;
        w->offers.records[LOCAL_ID] = 1;
    }
    if (LOCAL_ID == 0)
        start_state(a, query, &w->state);
    SYNC();
    lower_cut(a, query, w->terms, &w->state);
    SYNC();
}

INLINE void search_panels(const struct accumulation *a, const struct query *query,
                          LOCAL struct group_memory *w)
{
    struct panel_order order;
    u32 panel = first_panel(a, query, w->state.floor, &order);
    if (panel == NONE)
        return;
    prepare_pass(a, query, preview_of(a, w, panel), w);
    if (LOCAL_ID == 0)
        follow_state(a, query, w->terms, &w->state, &w->pass);
    SYNC();
    for (bool first = true; search_panel(a, query, &order, first, w);)
        first = false;
}

KERNEL accumulate(struct accumulation a)
{
    LOCAL struct group_memory w;
    clear_sums(&w);
    w.terms[LOCAL_ID].weight = w.terms[LOCAL_ID].count = 0;
    for (u32 i = LOCAL_ID; i < 4 * QUEUED; i += GROUP)
        w.dots[i] = 0;
    if (LOCAL_ID == 0)
        w.noted = w.queued = w.offers.half_in_use = 0;
    for (u32 step = a.first_step + GROUP_ID; step < a.last_step; step += GROUPS) {
        struct query query = query_at(&a, step, GROUP_ID);
        start_query(&a, &query, &w);
        search_panels(&a, &query, &w);
        if (LOCAL_ID == 0)
            a.floors[query.range.set] = w.state.floor;
        SYNC();
    }
}

#endif
