/* One sample tells which elements are common. A second shows what either kind of clue would cost.
 */
#include "run/families.h"

#include "base/forest.h"
#include "family/relate.h"
#include "run/attempt.h"
#include "run/lists.h"
#include "search/terms.h"

#define SAMPLE_SHARE 64 /* a sample has one record in so many, within these bytes */
#define LEAST_SAMPLE (256 * KIB)
#define MOST_SAMPLE (32 * MIB)
#define BIN_CLUES 32768
#define RELATING_SHARE 0.15

struct survey {
    struct worker *worker;
    struct family_load load;
    u32 stride;
    struct records samples[2];
};

/* A way to find the families. */
struct way {
    struct pile pile;
    u16 *counts;
    double ms;
    u64 cards; /* that the run is expected to have */
    u64 clues;
};

/* ---- Whether to look ---- */

/* The share of the records that the largest of some blocks has. */
static double largest_share(struct answer *answer, const u32 *blocks, u32 records, u32 count)
{
    u32 *sizes = answer_array(answer, count, sizeof *sizes);
    u64 largest = 0;
    for (u32 record = 0; sizes && record < records; record++)
        if (blocks[record] != NONE)
            largest = max64(largest, ++sizes[blocks[record]]);
    store_release(answer->store, sizes);
    return (double)largest / records;
}

/* Where most tokens are distinct, a CPU's one table of them all is slower than many small ones. */
static u64 usable_bytes(const struct worker *worker)
{
    bool is_cached = worker->device->tuning.group == 1 &&
                     has_many_tokens(worker->answer->question->tokenization.grammar);
    return is_cached ? min64(8 * handy_bytes(worker), most_bytes(worker)) : most_bytes(worker);
}

/* False if parts alone take linear time: as one unit, by blocks, or beside a small input. */
static bool survey_start(struct survey *survey)
{
    struct worker *worker = survey->worker;
    struct answer *answer = worker->answer;
    const struct source *source = answer->source;
    u32 left = left_records(source);
    struct records sides[2] = {{NULL, 0, left}, {NULL, left, source->records - left}};
    u64 bytes[2] = {run_bytes(answer, sides[0]), run_bytes(answer, sides[1])};
    u64 text = run_length(source, sides[0]) + run_length(source, sides[1]);
    double loads = (double)(source->two_inputs ? 2 * min64(bytes[0], bytes[1]) : bytes[0]) /
                   (double)usable_bytes(worker);
    if (loads > 1 && source->blocks)
        loads *= largest_share(answer, source->blocks, source->records, source->block_count);
    survey->load =
        (struct family_load){(double)text, loads, .threads = pool_size(worker->device->pool)};
    u64 stride = text / clamp64(text / SAMPLE_SHARE, LEAST_SAMPLE, MOST_SAMPLE);
    survey->stride = (u32)clamp64(stride, 2, max64(source->records, 2));
    return source->records > 1 && (loads > 1 || worker->device->overrides.clues);
}

/* Two records of each stride, one for each sample. */
static u32 *draw_samples(struct survey *survey)
{
    u32 stride = survey->stride;
    u32 count = survey->worker->answer->source->records / stride;
    u32 *ids = answer_array(survey->worker->answer, 2 * (u64)count, sizeof *ids);
    for (u32 side = 0; ids && side < 2; side++) {
        survey->samples[side] = (struct records){ids + (size_t)side * count, 0, count};
        for (u32 i = 0; i < count; i++)
            ids[(size_t)side * count + i] = i * stride + (u32)((mix64(i) / 2 + side) % stride);
    }
    return ids;
}

/* ---- Ways ---- */

static bool pile_up(struct worker *worker, struct way *way, struct records records, double share)
{
    /* The counts go with each unit, and should be little of it. */
    u64 most = max64(handy_bytes(worker), 16 * (u64)way->pile.request.count_mask);
    worker->pile = &way->pile;
    return run_pass(worker, (struct pass){records, unit_clues, share, most});
}

static u32 bin_bits_for(const struct worker *worker, u64 clues)
{
    u64 bins = clues / (worker->device->overrides.tiny ? 16 : BIN_CLUES);
    return (u32)clamp64(bit_length(bins), 1, MAX_BIN_BITS);
}

/* The root of each of the pile's records, or NULL. */
static u32 *relate_all(struct worker *worker, struct relating *relating, u32 records)
{
    u32 *parents = relating->parents;
    if (!parents)
        return NULL;
    forest_start(parents, records);
    relate(relating, worker->device->pool, worker->answer->monitor);
    for (u32 record = 0; record < records; record++)
        parents[record] = parents[parents[record]];
    return parents;
}

static bool count_sample(const struct survey *survey, struct way *way)
{
    struct worker *worker = survey->worker;
    struct clue_request *request = &way->pile.request;
    request->rule.bin_bits = 1;
    if (!pile_up(worker, way, survey->samples[0], 0))
        return false;
    u64 elements = clue_count(&way->pile);
    u64 size = min64(power_of_two_up(elements + 1), power_of_two_down(most_bytes(worker) / 32 + 1));
    way->counts = answer_array(worker->answer, size, sizeof(u16));
    if (way->counts)
        pile_count(&way->pile, way->counts, (u32)size - 1);
    *request = (struct clue_request){request->rule, way->counts, .count_mask = (u32)size - 1};
    request->rule.bin_bits = bin_bits_for(worker, elements / 4);
    pile_clear(&way->pile);
    return way->counts != NULL;
}

static void try_way(const struct survey *survey, struct way *way)
{
    struct worker *worker = survey->worker;
    struct answer *answer = worker->answer;
    u32 records = survey->samples[1].count;
    u64 stride = survey->stride;
    if (!count_sample(survey, way) || !pile_up(worker, way, survey->samples[1], 0))
        return;
    struct relating relating = {&way->pile, answer_array(answer, records, sizeof(u32)),
                                .most_leads = (u32)max64(MOST_LEADS / stride, 2)};
    if (relate_all(worker, &relating, records)) {
        struct planner planner = planner_of(worker->device);
        struct family_load load = survey->load;
        way->cards = way->pile.request.first_card * stride;
        way->clues = clue_count(&way->pile) * stride;
        load.clues = (double)way->clues;
        load.tests = (double)relating.tests * (double)(stride * stride);
        load.largest = largest_share(answer, relating.parents, records, records);
        way->ms = plan_families(&planner, &load);
    }
    store_release(answer->store, relating.parents);
    pile_clear(&way->pile);
}

/* ---- The families ---- */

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
    struct relating relating = {pile, answer_array(answer, records, sizeof(u32)),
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
        relate_all(worker, &relating, records))
        drop_lonely(worker, relating.parents);
    worker->tally.clues += clue_count(pile);
    worker->tally.tests += relating.tests;
    worker->tally.by_parts = pile->request.rule.by_parts;
    return relating.parents;
}

u32 *find_families(struct worker *worker)
{
    struct answer *answer = worker->answer;
    const struct overrides *forced = &worker->device->overrides;
    struct survey survey = {.worker = worker};
    struct way ways[2] = {{.pile.store = answer->store}, {.pile.store = answer->store}};
    struct way *best = NULL;
    u32 *ids = NULL;
    if (forced->clues == FORCE_NO_CLUES ||
        !clue_rule_for(answer->question->rule, false, &ways[0].pile.request.rule) ||
        !survey_start(&survey) || !(ids = draw_samples(&survey)))
        return NULL;
    struct planner planner = planner_of(worker->device);
    double ms = plan_parts(&planner, survey.load.text, survey.load.loads);
    for (u32 by_parts = 0; by_parts < 2 && monitor_ok(answer->monitor); by_parts++) {
        struct way *way = &ways[by_parts];
        if (!clue_rule_for(answer->question->rule, by_parts, &way->pile.request.rule) ||
            (by_parts && forced->clues == FORCE_TOKENS))
            continue;
        if (forced->hash)
            way->pile.request.rule.hash_mask = ((u64)1 << forced->hash % 64) - 1;
        try_way(&survey, way);
        if (way->ms < ms || forced->clues) {
            ms = way->ms;
            best = way;
        }
    }
    store_release(answer->store, ids);
    u32 *families = best && monitor_ok(answer->monitor) ? follow(worker, best) : NULL;
    for (u32 i = 0; i < 2; i++) {
        pile_clear(&ways[i].pile);
        store_release(answer->store, ways[i].counts);
    }
    worker->pile = NULL;
    return families;
}
