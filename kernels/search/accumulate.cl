/* The accumulators: the search for weights, and for low or no thresholds. A work-group takes one
 * query through the panels, outward from those of its own norm.
 *
 * In a panel it adds a gain for each posting of its tokens to that set's sum, in local memory. It
 * skips the commonest tokens, which have most postings, while they alone cannot reach its floor.
 * Sums that could reach it with those are sifted by their sets' profiles, and the few that are left
 * are verified in integers. In a search for the best, the first panel's highest sums give a first
 * floor, and the matches raise it.
 *
 * This is the shape for a GPU; accumulate_cpu.cl has the other. */
#include "primitives/wide.cl"
#include "search/pass.cl"

#if GROUP > 1

#define CREW (GROUP < 32 ? GROUP : 32) /* work-items that share a list */
#define QUEUED (GROUP < 64 ? GROUP : 64)
#define ENOUGH_QUEUED (a->knob2) /* to be worth a round of verification */

struct workplace {
    uint4 sums[PANEL_WORDS / 4];
    struct list lists[GROUP];
    u32 seeds[GROUP];
    u32 queue[QUEUED];
    u32 dots[4 * QUEUED]; /* the sums of their parts' lowest words, and of the rest */
    struct finding findings[QUEUED];
    struct standing standing;
    u32 queued;
};

INLINE void add_at(LOCAL uint4 *sums, u32 place, u32 gain)
{
    atomic_add((LOCAL u32 *)((LOCAL u8 *)sums + (place & 0xFFFC)), gain << (place << 3));
}

/* Adds those of two postings whose bit in `live` is set. */
INLINE void add_two(LOCAL uint4 *sums, u32 places, u32 gain, u32 live)
{
    if (live & 1)
        add_at(sums, places, gain);
    if (live & 2)
        add_at(sums, places >> 16, gain);
}

INLINE void add_eight(LOCAL uint4 *sums, uint4 places, u32 gain, u32 live)
{
    add_two(sums, places.x, gain, live);
    add_two(sums, places.y, gain, live >> 2);
    add_two(sums, places.z, gain, live >> 4);
    add_two(sums, places.w, gain, live >> 6);
}

INLINE void add_lists(const struct accumulation *a, LOCAL struct workplace *w, u32 count)
{
    GLOBAL const uint4 *places = (GLOBAL const uint4 *)a->postings.places;
    /* The longest come first. */
    ROLLED
    for (u32 i = LOCAL_ID / CREW; i < count; i += GROUP / CREW) {
        struct list list = w->lists[count - 1 - i];
        u32 at = (list.start & ~7U) + LOCAL_ID % CREW * 8;
        uint4 next = at < list.end ? places[at / 8] : 0;
        ROLLED
        while (at < list.end) {
            uint4 eight = next;
            u32 live = 0xFFU << sub_sat(list.start, at) & 0xFFU >> sub_sat(at + 8, list.end);
            at += 8 * CREW;
            if (at < list.end)
                next = places[at / 8];
            add_eight(w->sums, eight, list.gain, live);
        }
    }
}

INLINE u32 highest_sum(LOCAL const struct workplace *w, u32 wide)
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
INLINE u64 find_hits(LOCAL const struct workplace *w, u32 bias, u32 tops)
{
    u32 hits[2] = {0, 0};
#pragma unroll
    for (u32 i = 0; i < STRETCH_WORDS; i += 4) {
        uint4 four = (w->sums[i / 4 * GROUP + LOCAL_ID] + bias) & tops;
        hits[i / 16] |= (four.x >> 3 | four.y >> 2 | four.z >> 1 | four.w) >> (12 - i % 16);
    }
    return (u64)hits[1] << 32 | hits[0];
}

/* Queues the hits that pass the sieve. Returns those that found no room. */
INLINE u64 queue_hits(const struct accumulation *a, const struct query *query,
                      const struct pass *pass, LOCAL struct workplace *w, u64 hits)
{
    float floor = w->standing.floor;
    while (hits) {
        u32 bit = bit_length(hits) - 1;
        u32 index = bit / 32 * 16 + bit % 16;
        struct hit hit = hit_at(a, pass, LOCAL_ID, index, bit / 16 % 2,
                                ((LOCAL const u32 *)w->sums)[word_place(LOCAL_ID, index)]);
        bool passes = is_aimed_at(query, hit) && may_reach(a, query, pass, floor, hit);
        u32 set = passes ? a->postings.sets[hit.position] : NONE;
        if (passes && is_wanted(a, query, set)) {
            u32 place = atomic_inc(&w->queued);
            if (place >= QUEUED)
                break;
            w->queue[place] = set;
        }
        hits ^= 1UL << bit;
    }
    return hits;
}

INLINE void verify_queued(const struct accumulation *a, const struct query *query,
                          LOCAL struct workplace *w, u32 count)
{
    ROLLED
    for (u32 item = LOCAL_ID; item < count * TEAM; item += GROUP) {
        struct amount part = dot_part(a, query, w->queue[item / TEAM], item % TEAM);
        add_wide_local(w->dots + item / TEAM * 4, (u32)part.low);
        add_wide_local(w->dots + item / TEAM * 4 + 2, (u64)part.high << 32 | part.low >> 32);
    }
    SYNC();
    if (LOCAL_ID < count) {
        LOCAL u32 *words = w->dots + 4 * LOCAL_ID;
        u64 upper = ((u64)words[3] << 32 | words[2]) + words[1];
        struct amount dot = {upper << 32 | words[0], (u32)(upper >> 32), 0};
        words[0] = words[1] = words[2] = words[3] = 0;
        w->findings[LOCAL_ID] = judge(a, query, &w->standing, w->queue[LOCAL_ID], dot);
    }
    SYNC();
    if (LOCAL_ID == 0) {
        bool risen = false;
        ROLLED
        for (u32 i = 0; a->top && i < count; i++)
            if (w->findings[i].records)
                risen |= rank_finding(a, query, &w->standing, w->findings[i]);
        if (risen)
            lift_floor(a, query, &w->standing, query->heap[0]);
        w->queued = 0;
    }
    SYNC();
}

INLINE void seed_floor(const struct accumulation *a, const struct query *query,
                       const struct pass *pass, LOCAL struct workplace *w)
{
    u32 count = min(a->top, (u32)GROUP / SEEDS_PER_BEST + 1) * SEEDS_PER_BEST;
    count = min(count, (u32)GROUP);
    if (can_seed(a, query, pass, LOCAL_ID))
        atomic_max(&w->seeds[LOCAL_ID % count],
                   seed_from(a, query, pass, LOCAL_ID, highest_sum(w, a->postings.wide)));
    SYNC();
    if (LOCAL_ID == 0)
        take_seeds(a, query, &w->standing, w->seeds, count);
    SYNC();
    w->seeds[LOCAL_ID] = 0;
}

INLINE void clear_sums(LOCAL struct workplace *w)
{
#pragma unroll
    for (u32 i = 0; i < STRETCH_WORDS / 4; i++)
        w->sums[i * GROUP + LOCAL_ID] = 0;
}

INLINE void search_panels(const struct accumulation *a, const struct query *query,
                          LOCAL struct workplace *w)
{
    struct route route;
    bool seeds = a->top != 0;
    for (u32 panel = first_panel(a, query, w->standing.floor, &route); panel != NONE;) {
        struct pass pass = start_pass(a, query, w->standing.cut, panel);
        u32 done = 0;
        do {
            u32 count = min(pass.cut - done, (u32)GROUP);
            if (LOCAL_ID < count)
                w->lists[LOCAL_ID] = list_of(a, query, &pass, done + LOCAL_ID);
            SYNC();
            add_lists(a, w, count);
            done += count;
            SYNC();
        } while (done < pass.cut);
        if (seeds)
            seed_floor(a, query, &pass, w);
        seeds = false;
        float floor = w->standing.floor;
        u32 bias = bias_for(a, query, &pass, floor, least_added(query, &pass, floor), norms_of(a, &pass, LOCAL_ID));
        u64 hits = find_hits(w, bias, top_bits(a->postings.wide));
        panel = next_panel(a, query, floor, &route);
        u32 queued;
        do {
            hits = queue_hits(a, query, &pass, w, hits);
            SYNC();
            queued = w->queued;
            if (queued >= (panel == NONE ? 1 : min(ENOUGH_QUEUED, (u32)QUEUED)))
                verify_queued(a, query, w, min(queued, (u32)QUEUED));
        } while (queued > QUEUED);
        clear_sums(w);
    }
}

KERNEL accumulate(struct accumulation a)
{
    LOCAL struct workplace w;
    clear_sums(&w);
    w.seeds[LOCAL_ID] = 0;
    for (u32 i = LOCAL_ID; i < 4 * QUEUED; i += GROUP)
        w.dots[i] = 0;
    for (u32 step = a.first_step + GROUP_ID; step < a.last_step; step += GROUPS) {
        struct query query = query_at(&a, step, GROUP_ID);
        if (LOCAL_ID == 0) {
            start_standing(&a, &query, &w.standing);
            w.queued = 0;
        }
        SYNC();
        search_panels(&a, &query, &w);
        if (LOCAL_ID == 0)
            a.floors[query.aim.set] = w.standing.floor;
        SYNC();
    }
}

#endif
