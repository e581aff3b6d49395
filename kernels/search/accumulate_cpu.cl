/* accumulate.cl for a CPU: one work-item has the whole panel, and scans it in vectors. */
#include "search/pass.cl"

#if GROUP == 1

#define STRETCH_VECTORS (STRETCH_WORDS / 8) /* at most 16 */
#define LISTS 64                            /* that are looked up before any is added */
#define MAX_SEEDS 256

union sums {
    uint8 vectors[PANEL_WORDS / 8];
    u32 words[PANEL_WORDS];
    u16 halves[2 * PANEL_WORDS];
};

typedef u16 __attribute__((may_alias)) narrow_sum;
typedef u32 __attribute__((may_alias)) wide_sum;

INLINE void add_list(const struct accumulation *a, union sums *sums, struct list list)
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

INLINE void add_tokens(const struct accumulation *a, const struct query *query,
                       const struct pass *pass, union sums *sums)
{
    for (u32 done = 0; done < pass->cut; done += LISTS) {
        struct list lists[LISTS];
        u32 count = min(pass->cut - done, (u32)LISTS);
        for (u32 i = 0; i < count; i++)
            lists[i] = list_of(a, query, pass, done + i);
        for (u32 i = 0; i < count; i++)
            add_list(a, sums, lists[i]);
    }
}

INLINE void seed_floor(const struct accumulation *a, const struct query *query,
                       const struct pass *pass, const union sums *sums, struct standing *standing)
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
    take_seeds(a, query, standing, seeds, count);
}

INLINE void scan_stretch(const struct accumulation *a, const struct query *query,
                         const struct pass *pass, const union sums *sums, u32 stretch, u32 bias,
                         struct standing *standing)
{
    /* In each lane, a bit for each vector's lower sum, and 16 bits on for its upper. */
    uint8 lanes = 0;
#pragma unroll
    for (u32 i = 0; i < STRETCH_VECTORS; i++)
        lanes |=
            ((sums->vectors[stretch * STRETCH_VECTORS + i] + bias) & top_bits(a->postings.wide)) >>
            (15 - i);
    ulong4 pairs = as_ulong4(lanes);
    ulong2 some = pairs.lo | pairs.hi;
    if ((some.x | some.y) == 0)
        return;
    u64 hits[4];
    vstore4(pairs, 0, hits);
    for (u32 left =
             (hits[0] != 0) | (hits[1] != 0) << 1 | (hits[2] != 0) << 2 | (hits[3] != 0) << 3;
         left;) {
        u32 pair = bit_length(left) - 1;
        u32 bit = bit_length(hits[pair]) - 1;
        hits[pair] ^= 1UL << bit;
        left ^= (hits[pair] == 0) << pair;
        u32 index = bit % 16 * 8 + 2 * pair + bit / 32;
        u32 set = sift(a, query, pass, standing->floor, stretch, index, bit / 16 % 2,
                       sums->words[word_place(stretch, index)]);
        if (set == NONE)
            continue;
        struct finding found = judge(a, query, standing, set, dot_part(a, query, set, 0));
        if (a->top && found.records && rank_finding(a, query, standing, found))
            lift_floor(a, query, standing, query->heap[0]);
    }
}

INLINE void search_panel(const struct accumulation *a, const struct query *query, u32 panel,
                         bool seeds, union sums *sums, struct standing *standing)
{
    struct pass pass = start_pass(a, query, standing->cut, panel);
    add_tokens(a, query, &pass, sums);
    if (seeds && pass.cut)
        seed_floor(a, query, &pass, sums, standing);
    float floor = standing->floor;
    float added = least_added(query, &pass, floor);
    u32 size = stretch_size(a->postings.wide);
    u32 from = sub_sat(query->aim.low, pass.first) / size;
    u32 to = min((query->aim.high - pass.first + size - 1) / size, (u32)STRETCHES);
    for (u32 stretch = from; stretch < to; stretch++)
        scan_stretch(a, query, &pass, sums, stretch,
                     bias_for(a, query, &pass, floor, added, stretch), standing);
    u32 used = min((a->postings.count - pass.first + size - 1) / size, (u32)STRETCHES);
    for (u32 i = 0; pass.cut && i < used * STRETCH_VECTORS; i++)
        sums->vectors[i] = 0;
}

KERNEL accumulate(struct accumulation a)
{
    union sums sums;
    for (u32 i = 0; i < PANEL_WORDS / 8; i++)
        sums.vectors[i] = 0;
    for (u32 step = a.first_step + GROUP_ID; step < a.last_step; step += GROUPS) {
        struct query query = query_at(&a, step, GROUP_ID);
        struct standing standing;
        struct route route;
        start_standing(&a, &query, &standing);
        bool seeds = a.top != 0;
        for (u32 panel = first_panel(&a, &query, standing.floor, &route); panel != NONE;
             panel = next_panel(&a, &query, standing.floor, &route), seeds = false)
            search_panel(&a, &query, panel, seeds, &sums, &standing);
        a.floors[query.aim.set] = standing.floor;
    }
}

#endif
