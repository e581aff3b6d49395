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
    u64 bytes = run_bytes(answer, (struct records){NULL, 0, left});
    if (source->two_inputs)
        bytes = 2 * min64(bytes,
                          run_bytes(answer, (struct records){NULL, left, source->records - left}));
    double loads = (double)bytes / (double)usable_bytes(worker);
    if (loads > 1 && source->blocks)
        loads *= largest_share(answer, source->blocks, source->records, source->block_count);
    return loads;
}

/* Empties the records of families that lack a second record, or with two inputs either of them. */
static void drop_lonely(struct worker *worker, const u32 *families)
{
    const struct source *source = worker->answer->source;
    u8 *seen = answer_array(worker->answer, source->records, 1);
    for (u32 record = 0; seen && record < source->records; record++) {
        bool is_second =
            source->two_inputs ? record >= left_records(source) : families[record] != record;
        seen[families[record]] |= (u8)(1 << is_second);
    }
    for (u32 record = 0; seen && record < source->records; record++) {
        worker->sizes[record] = seen[families[record]] == 3 ? worker->sizes[record] : 0;
        worker->tally.related += worker->sizes[record] > 0;
    }
    store_release(worker->answer->store, seen);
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

static bool relate_stratum(struct worker *worker, struct pile *pile, struct stratum stratum,
                           u32 *families)
{
    struct answer *answer = worker->answer;
    u32 *ids = answer_array(answer, answer->source->records, sizeof *ids);
    u32 count = 0;
    u64 cards = 0;
    for (u32 record = 0; ids && record < answer->source->records; record++) {
        ids[count] = record;
        count +=
            worker->sizes[record] - stratum.sizes.low <= stratum.sizes.high - stratum.sizes.low;
    }
    for (u32 i = 0; i < count; i++)
        cards += 1 + wide_cards(pile->request.rule, worker->sizes[ids[i]]);
    pile->room = room_for(worker, cards);
    u32 *parents =
        ids ? relate_some(worker, pile, (struct records){ids, 0, count}, stratum.share) : NULL;
    for (u32 i = 0; parents && i < count; i++)
        if (parents[i] != i)
            forest_unite(families, ids[i], ids[parents[i]]);
    store_release(answer->store, parents);
    store_release(answer->store, ids);
    return parents != NULL;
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
