#include "run/families.h"

#include "base/forest.h"
#include "run/attempt.h"
#include "run/lists.h"
#include "run/piling.h"
#include "run/survey.h"

#define RELATING_SHARE 0.2  /* of the progress in finding families, */
#define MEASURING_SHARE 0.2 /* and with strata */

/* Where most tokens are distinct, a CPU's one table of them all is slower than many small ones. */
static u64 usable_bytes(const struct worker *worker)
{
    bool is_cached = worker->device->tuning.group == 1 &&
                     has_many_tokens(worker->answer->question->tokenization.grammar);
    return is_cached ? min64(8 * handy_bytes(worker), most_bytes(worker)) : most_bytes(worker);
}

/* Up to 1, parts alone take linear time: as one unit, by blocks, or beside a small input. */
static double count_loads(struct worker *worker)
{
    struct answer *answer = worker->answer;
    const struct source *source = answer->source;
    u32 left = left_records(source);
    u64 bytes = run_bytes(worker, (struct records){NULL, 0, left});
    if (source->two_inputs)
        bytes = 2 * min64(bytes,
                          run_bytes(worker, (struct records){NULL, left, source->records - left}));
    double loads = (double)bytes / (double)usable_bytes(worker);
    if (loads > 1 && source->blocks)
        loads *= largest_share(answer, source->blocks, source->records, source->block_count);
    return loads;
}

/* A family is named by its lowest record, and *pairs* if it has a second, or with two inputs a
 * record of each. */
struct pairing {
    const struct source *source;
    const u32 *families;
    u32 *sizes;
    u8 *pairs;
};

static u64 find_pairing(void *context, struct chunk chunk)
{
    const struct pairing p = *(const struct pairing *)context;
    u32 left = left_records(p.source);
    for (u64 record = chunk.first; record < chunk.last; record++) {
        u32 family = p.families[record];
        if (p.source->two_inputs ? record >= left && family < left : family != record)
            __atomic_store_n(&p.pairs[family], 1, __ATOMIC_RELAXED);
    }
    return 0;
}

static u64 keep_pairing(void *context, struct chunk chunk)
{
    const struct pairing p = *(const struct pairing *)context;
    u64 kept = 0;
    for (u64 record = chunk.first; record < chunk.last; record++) {
        p.sizes[record] *= p.pairs[p.families[record]];
        kept += p.sizes[record] > 0;
    }
    return kept;
}

/* Empties the records of the other families. */
static void drop_lonely(struct worker *worker, const u32 *families)
{
    const struct source *source = worker->answer->source;
    struct pairing pairing = {source, families, worker->sizes,
                              answer_array(worker->answer, source->records, 1)};
    struct chunks chunks = chunks_of(worker->device->pool, source->records, CHUNK_RECORDS);
    if (!pairing.pairs)
        return;
    chunks_run(&chunks, find_pairing, &pairing);
    worker->tally.related += chunks_run(&chunks, keep_pairing, &pairing);
    store_release(worker->answer->store, pairing.pairs);
}

/* Finds the families of some records, numbered by their place among those. NULL on failure. */
static u32 *relate_some(struct worker *worker, struct pile *pile, struct records records,
                        double share)
{
    struct relating relating = {pile, NULL, records.count, most_leads(worker, pile->room.bytes),
                                .share = share * RELATING_SHARE};
    relating.parents = answer_array(worker->answer, records.count, sizeof(u32));
    bool related = relating.parents && pile_up(worker, pile, records, share - relating.share) &&
                   relate_pile(worker, &relating);
    worker->tally.clues += clue_count(pile);
    worker->tally.tests += relating.tests;
    worker->tally.by_parts = pile->request.rule.by_parts;
    pile_clear(pile);
    return related ? relating.parents : NULL;
}

static u32 *relate_all(struct worker *worker, struct way *way)
{
    struct answer *answer = worker->answer;
    struct pile *pile = &way->pile;
    ssjoin_error *error = &answer->monitor->error;
    pile->sizes = worker->sizes = answer_array(answer, answer->source->records, sizeof(u32));
    if (way->strata.count)
        pile->room = room_for(worker, with_margin(way->cards));
    /* What is read at random comes first, and so stays in memory if anything does. */
    else if (area_reserve(pile->store, &pile->cards, with_margin(way->cards) * sizeof(struct card),
                          error))
        area_reserve(pile->store, &pile->clues, with_margin(way->clues) * sizeof(struct clue),
                     error);
    return monitor_ok(answer->monitor)
               ? relate_some(worker, pile, (struct records){NULL, 0, answer->source->records},
                             FAMILY_SHARE)
               : NULL;
}

/* The records of a stratum. */
struct dwellers {
    struct clue_rule rule;
    const u32 *sizes;
    u32 *families;
    u32 *ids;
    u32 *parents; /* among themselves */
};

static u64 count_cards(void *context, struct chunk chunk)
{
    const struct dwellers *m = context;
    u64 cards = 0;
    for (u64 i = chunk.first; i < chunk.last; i++)
        cards += 1 + wide_cards(m->rule, m->sizes[m->ids[i]]);
    return cards;
}

static u64 unite_dwellers(void *context, struct chunk chunk)
{
    const struct dwellers *m = context;
    for (u64 i = chunk.first; i < chunk.last; i++)
        if (m->parents[i] != i)
            forest_unite(m->families, m->ids[i], m->ids[m->parents[i]]);
    return 0;
}

static bool relate_stratum(struct worker *worker, struct pile *pile, struct stratum stratum,
                           u32 *families)
{
    struct answer *answer = worker->answer;
    struct inventory all = {
        .sizes = worker->sizes, .store = answer->store, .monitor = answer->monitor};
    struct dwellers dwellers = {pile->request.rule, worker->sizes, .families = families};
    u32 count;
    dwellers.ids = select_records(&all, worker->device->pool,
                                  (struct selection){0, answer->source->records, 1, 0, 1},
                                  stratum.sizes, &count);
    if (!dwellers.ids)
        return false;
    struct chunks chunks = chunks_of(worker->device->pool, count, CHUNK_RECORDS);
    pile->room = room_for(worker, chunks_run(&chunks, count_cards, &dwellers));
    dwellers.parents =
        relate_some(worker, pile, (struct records){dwellers.ids, 0, count}, stratum.share);
    if (dwellers.parents)
        chunks_run(&chunks, unite_dwellers, &dwellers);
    store_release(answer->store, dwellers.parents);
    store_release(answer->store, dwellers.ids);
    return dwellers.parents != NULL;
}

static u32 *relate_strata(struct worker *worker, struct way *way)
{
    u32 records = worker->answer->source->records;
    u32 *families = answer_array(worker->answer, records, sizeof *families);
    if (!families || !measure_sizes(worker, FAMILY_SHARE * MEASURING_SHARE))
        return NULL;
    forest_start(families, records);
    for (u32 i = 0; i < way->strata.count; i++) {
        struct stratum stratum = way->strata.each[i];
        stratum.share *= FAMILY_SHARE * (1 - MEASURING_SHARE) / way->strata.total;
        if (!relate_stratum(worker, &way->pile, stratum, families))
            return NULL;
    }
    forest_flatten(families, records);
    return families;
}

static u32 *follow(struct worker *worker, struct way *way)
{
    way->pile.request.rule.bin_bits = bin_bits_for(worker, way->clues);
    worker->tally.strata = way->strata.count;
    u32 *families = (way->strata.count > 1 ? relate_strata : relate_all)(worker, way);
    if (families)
        drop_lonely(worker, families);
    return families;
}

u32 *find_families(struct worker *worker)
{
    struct store *store = worker->answer->store;
    struct extent extent = {count_loads(worker), .scale = 1};
    if (extent.loads <= 1 && !worker->device->overrides.clues)
        return NULL;
    struct way ways[2] = {{.pile.store = store}, {.pile.store = store}};
    struct way *best = survey(worker, extent, ways);
    u32 *families = best ? follow(worker, best) : NULL;
    way_free(&ways[0]);
    way_free(&ways[1]);
    return families;
}
