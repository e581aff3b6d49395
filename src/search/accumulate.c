#include "search/accumulate.h"

#include <math.h>

#include "corpus/vectors.h"
#include "device/primitives.h"
#include "search/invert.h"

#define SAMPLES 4096
#define MATCHES_PER_BEST 6 /* that a query finds before its floor has risen, about */

/* The work of a search, if sets have no token in common and none match. */
static struct accumulator_load bare_load(const struct search *search)
{
    const struct corpus *const *sides = search->sides;
    bool twice = search->top && (is_self_join(search) || search->both_ways);
    double queries = sides[0]->sets.count;
    double postings = (double)sides[1]->sets.count * sides[1]->mean_size;
    if (!is_self_join(search))
        postings += queries * sides[0]->mean_size;
    return (struct accumulator_load){.postings = postings,
                                     .queries = queries,
                                     .sums = set_pairs(search) * (twice ? 2 : 1),
                                     .size = sides[0]->mean_size};
}

static double best_matches(const struct search *search, u32 queries)
{
    return (double)queries * MATCHES_PER_BEST * search->top;
}

bool accumulators_beat(const struct search *search, const struct plan *tiles, double most_matches)
{
    struct device *device = search->device;
    struct planner planner = planner_of(device);
    struct accumulator_load load = bare_load(search);
    if (load.sums == 0 ||
        !plan_should_accumulate(&planner, &load, tiles->ms, device_free_bytes(device)))
        return false;
    u32 sampled[SAMPLED_WORDS];
    struct buffer *counters = words_zeroed(device, SAMPLED_WORDS);
    FOR_ITEMS(device, sample_overlaps, SAMPLES, .queries = search->sides[0]->sets,
              .partners = search->sides[1]->sets, .rule = search->rule, .counters = counters);
    words_read(device, counters, SAMPLED_WORDS, sampled);
    buffer_free(device, &counters);
    load.additions = load.sums * sampled[SAMPLED_ADDITIONS] / SAMPLES;
    load.matches = load.sums * sampled[SAMPLED_MATCHES] / SAMPLES;
    if (search->rule.measure == MEASURE_TFIDF)
        load.matches = fmin(load.matches, most_matches);
    if (search->top)
        load.matches = fmin(load.matches, best_matches(search, search->sides[0]->sets.count));
    return plan_should_accumulate(&planner, &load, tiles->ms, device_free_bytes(device));
}

/* One side's sets as queries against the other's. */
struct query_run {
    struct device *device;
    struct accumulation accumulation;
    struct buffer *query_sets;
    u32 groups; /* that have room for their best scores */
};

static void accumulate_steps(void *context, u32 first_step, u32 last_step)
{
    struct query_run *run = context;
    run->accumulation.first_step = first_step;
    run->accumulation.last_step = last_step;
    LAUNCH(run->device, accumulate,
           min64(last_step - first_step, run->groups) * run->device->tuning.group,
           .a = run->accumulation);
}

static void settle(void *context, u32 count)
{
    const struct query_run *run = context;
    FOR_ITEMS(run->device, settle_matches, count, .a = run->accumulation,
              .query_sets = run->query_sets);
}

static void give_room_for_best(struct query_run *run)
{
    struct device *device = run->device;
    struct accumulation *a = &run->accumulation;
    struct grid grid = get_grid_config(&device->limits, device->tuning.group, UINT32_MAX);
    u64 room = min64(device_free_bytes(device) / 8, device->limits.max_allocation);
    run->groups = (u32)min64(grid.global / grid.local, a->count);
    if (a->top == 0)
        return;
    run->groups = (u32)clamp64(room / sizeof(float) / 2 / a->top, 1, run->groups);
    a->best_scores = buffer_new(device, (u64)run->groups * 2 * a->top, sizeof(float));
}

static void run_queries(struct batcher *batcher, const struct vectors vectors[2], u32 side,
                        double from, double to)
{
    const struct search *search = batcher->search;
    struct device *device = search->device;
    const struct corpus *queries = search->sides[side];
    const struct corpus *partners = search->sides[!side];
    u32 count = queries->sets.count;
    device_enter(device, PHASE_INDEX);
    u32 least = device->tuning.group == 1 ? core_count(&device->limits)
                                          : device_width(device) / device->tuning.group;
    struct query_run run = {.device = device, .query_sets = queries->sets.at};
    struct accumulation *a = &run.accumulation;
    *a = (struct accumulation){.queries = vectors[side],
                               .partners = vectors[!side],
                               .postings = search->postings
                                               ? *search->postings
                                               : postings_make(device, partners, vectors[!side]),
                               .partner_sets = partners->sets.at,
                               .member_starts = partners->members.starts,
                               .members = partners->members.records,
                               .skips = search->skips,
                               .counters = batcher->counters,
                               .rule = search->rule,
                               .query_base = search->bases[side],
                               .partner_base = search->bases[!side],
                               .top = search->top < partners->members.count ? search->top : 0,
                               .count = count,
                               /* In a single launch, the largest go first. */
                               .stride = count <= least ? count - 1 : scattering_stride(count)};
    a->ranges = buffer_new(device, count, sizeof(struct query_range));
    a->floors = buffer_new(device, count, sizeof(float));
    FOR_ITEMS(device, find_query_ranges, count, .queries = queries->sets,
              .squares = vectors[side].squares, .partners = partners->sets, .postings = a->postings,
              .same = queries->sets.at == partners->sets.at,
              .once = is_self_join(search) && !search->top, .ranges = a->ranges);
    give_room_for_best(&run);

    /* A pair is taken to share a tenth of its tokens, until the clock knows better. */
    struct planner planner = planner_of(device);
    struct accumulator_load load = bare_load(search);
    load.additions = load.sums * load.size / 10;
    load.matches = fmin(search->top ? best_matches(search, count) : 4.0 * count, 2 * load.sums);
    struct plan plan = plan_accumulators(&planner, &load);
    batcher_reserve(batcher, (u64)(2 * load.matches) + min64((u64)load.sums, MIB),
                    partners->sets.count, true);
    batcher->matches.one_way = search->top != 0;
    a->matches = batcher->matches;
    batcher_run(
        batcher,
        (struct batch_plan){count, plan.ms, plan.survivors, accumulate_steps, settle, &run, least},
        from, to);

    search->tally->tests += (u64)count * partners->sets.count;
    if (plan.ms >= search->tally->plan.ms)
        search->tally->plan = plan;
    if (!search->postings)
        postings_free(device, &a->postings);
    BUFFERS_FREE(device, &a->ranges, &a->floors, &a->best_scores);
}

void search_accumulators(struct batcher *batcher, double from, double to)
{
    const struct search *search = batcher->search;
    struct device *device = search->device;
    u32 corpora = is_self_join(search) ? 1 : 2;
    if (search->sides[0]->sets.count == 0 || search->sides[1]->sets.count == 0)
        return;
    struct vectors vectors[2];
    for (u32 side = 0, bits; side < corpora; side++)
        vectors[side] = search->sides[side]->vectors.starts
                            ? search->sides[side]->vectors
                            : vectors_make(device, search->sides[side], &bits);
    vectors[1] = vectors[corpora - 1];
    u32 ways = search->top && search->both_ways ? corpora : 1;
    for (u32 side = 0; side < ways && batcher_goes_on(batcher); side++)
        run_queries(batcher, vectors, side, from + (to - from) * side / ways,
                    from + (to - from) * (side + 1) / ways);
    for (u32 side = 0; side < corpora; side++)
        if (!search->sides[side]->vectors.starts)
            vectors_free(device, &vectors[side]);
}
