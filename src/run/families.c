#include "run/families.h"

#include "run/attempt.h"
#include "run/lists.h"
#include "run/survey.h"

#define RELATING_SHARE 0.15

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

static u32 *follow(struct worker *worker, struct way *way)
{
    struct answer *answer = worker->answer;
    struct pile *pile = &way->pile;
    u32 records = answer->source->records;
    /* What is read at random comes first, and so stays in memory if anything does. */
    struct relating relating = {pile, answer_array(answer, records, sizeof(u32)), records,
                                worker->device->overrides.tiny ? 8 : MOST_LEADS,
                                .share = RELATING_SHARE / pass_count(answer->source)};
    worker->sizes = answer_array(answer, records, sizeof(u32));
    pile->request.rule.bin_bits = bin_bits_for(worker, way->clues);
    if (monitor_ok(answer->monitor) &&
        area_reserve(pile->store, &pile->cards, way->cards / 8 * 9 * sizeof(struct card),
                     &answer->monitor->error) &&
        area_reserve(pile->store, &pile->clues, way->clues / 8 * 9 * sizeof(struct clue),
                     &answer->monitor->error) &&
        pile_up(worker, way, (struct records){NULL, 0, records}, FAMILY_SHARE - RELATING_SHARE) &&
        relate(&relating, worker->device->pool, answer->monitor))
        drop_lonely(worker, relating.parents);
    worker->tally.clues += clue_count(pile);
    worker->tally.tests += relating.tests;
    worker->tally.by_parts = pile->request.rule.by_parts;
    return relating.parents;
}

u32 *find_families(struct worker *worker)
{
    struct store *store = worker->answer->store;
    struct extent extent = {count_loads(worker), 1};
    if (extent.loads <= 1 && !worker->device->overrides.clues)
        return NULL;
    struct way ways[2] = {{.pile.store = store}, {.pile.store = store}};
    struct way *best = survey(worker, extent, ways);
    u32 *families = best ? follow(worker, best) : NULL;
    way_free(&ways[0]);
    way_free(&ways[1]);
    return families;
}
