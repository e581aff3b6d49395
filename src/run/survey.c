/* One sample tells which elements are common. A second shows what either kind of clue would cost.
 */
#include "run/survey.h"

#include "run/attempt.h"
#include "run/piling.h"
#include "search/terms.h"

#define SAMPLE_SHARE 64 /* a sample has one record in so many, within these bytes, */
#define LEAST_SAMPLE (256 * KIB)
#define MOST_SAMPLE (32 * MIB)
#define LEAST_LEADS 32 /* but it must not miss a key with too many leads */

struct survey {
    struct worker *worker;
    struct family_load load;
    struct extent extent;
    u32 stride;
    struct records samples[2];
};

double largest_share(struct answer *answer, const u32 *blocks, u32 records, u32 count)
{
    u32 *sizes = answer_array(answer, count, sizeof *sizes);
    u64 largest = 0;
    for (u32 record = 0; sizes && record < records; record++)
        if (blocks[record] != NONE)
            largest = max64(largest, ++sizes[blocks[record]]);
    store_release(answer->store, sizes);
    return (double)largest / records;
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

static bool count_sample(const struct survey *survey, struct way *way)
{
    struct worker *worker = survey->worker;
    struct clue_request *request = &way->pile.request;
    request->rule.bin_bits = 1;
    if (!pile_up(worker, &way->pile, survey->samples[0], 0))
        return false;
    u64 elements = clue_count(&way->pile);
    u64 cards = request->first_card;
    u64 size = min64(power_of_two_up(elements + 1), power_of_two_down(most_bytes(worker) / 32 + 1));
    way->counts = answer_array(worker->answer, size, sizeof(u16));
    if (way->counts)
        pile_count(&way->pile, way->counts, (u32)size - 1);
    *request = (struct clue_request){request->rule, way->counts, .count_mask = (u32)size - 1};
    request->rule.bin_bits = bin_bits_for(worker, elements / 4);
    pile_clear(&way->pile);
    way->pile.room = room_for(worker, survey->extent.is_spread ? 0 : 2 * cards);
    return way->counts != NULL;
}

/* Given the sample's pile. */
static struct strata find_strata(const struct survey *survey, const struct way *way)
{
    struct room room = room_for(survey->worker, with_margin(way->cards));
    double by_cards = (double)room.cards / (double)with_margin(way->cards);
    double share = (double)room.bytes / (double)(with_margin(way->cards) * sizeof(struct card) +
                                                 with_margin(way->clues) * sizeof(struct clue));
    if (survey->extent.is_spread || !room.bytes)
        return (struct strata){0};
    return cut_strata(survey->worker->answer->question->rule, way->pile.sizes,
                      survey->samples[1].count, share < by_cards ? share : by_cards);
}

/* What the run would take by the way, if its sample's pile is like the whole. */
static double cost_of(const struct survey *survey, struct way *way)
{
    struct worker *worker = survey->worker;
    u32 records = survey->samples[1].count;
    u64 stride = (u64)survey->stride * survey->extent.scale;
    struct relating relating = {
        &way->pile, answer_array(worker->answer, records, sizeof(u32)), records,
        .most_leads = (u32)max64(most_leads(worker, way->strata.count) / stride, 2)};
    struct planner planner = planner_of(worker->device);
    struct family_load load = survey->load;
    if (relate_pile(worker, &relating)) {
        load.clues = (double)way->clues;
        load.tests = (double)relating.tests * (double)(stride * stride);
        load.largest = largest_share(worker->answer, relating.parents, records, records);
        load.kept = way->strata.total;
    }
    store_release(worker->answer->store, relating.parents);
    return plan_families(&planner, &load);
}

static void try_way(const struct survey *survey, struct way *way)
{
    struct worker *worker = survey->worker;
    struct pile *pile = &way->pile;
    u64 stride = (u64)survey->stride * survey->extent.scale;
    if (!count_sample(survey, way))
        return;
    pile->sizes = answer_array(worker->answer, survey->samples[1].count, sizeof(u32));
    if (pile->sizes && pile_up(worker, pile, survey->samples[1], 0)) {
        way->cards = pile->request.first_card * stride;
        way->clues = clue_count(pile) * stride;
        way->strata = find_strata(survey, way);
        way->ms = cost_of(survey, way);
    }
    store_release(pile->store, pile->sizes);
    pile_clear(pile);
}

static struct survey survey_start(struct worker *worker, struct extent extent)
{
    const struct source *source = worker->answer->source;
    u32 left = left_records(source);
    u64 text = run_length(source, (struct records){NULL, 0, left}) +
               run_length(source, (struct records){NULL, left, source->records - left});
    u64 stride = text / clamp64(text / SAMPLE_SHARE, LEAST_SAMPLE, MOST_SAMPLE);
    stride = min64(min64(stride, HOST_LEADS / LEAST_LEADS / extent.scale), source->records);
    return (struct survey){
        worker,
        {(double)text * extent.scale, extent.loads, .threads = pool_size(worker->device->pool)},
        extent,
        .stride = (u32)max64(stride, 2)};
}

struct way *survey(struct worker *worker, struct extent extent, struct way ways[2])
{
    struct answer *answer = worker->answer;
    const struct overrides *forced = &worker->device->overrides;
    struct survey survey = survey_start(worker, extent);
    struct planner planner = planner_of(worker->device);
    double ms = plan_parts(&planner, survey.load.text, survey.load.loads);
    struct way *best = NULL;
    u32 *ids = NULL;
    if (forced->clues == FORCE_NO_CLUES || answer->source->records < 2 ||
        !clue_rule_for(answer->question->rule, false, &ways[0].pile.request.rule) ||
        !(ids = draw_samples(&survey)))
        return NULL;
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
    return monitor_ok(answer->monitor) ? best : NULL;
}

void way_free(struct way *way)
{
    pile_clear(&way->pile);
    store_release(way->pile.store, way->counts);
}
