/* Drafts the indexes that could be fastest, and sweeps the one that the planner expects to be,
 * unless it expects more of the accumulators. */
#include "search/search.h"

#include <math.h>

#include "device/primitives.h"
#include "measure/threshold.h"
#include "search/accumulate.h"
#include "search/filter.h"
#include "search/sweep.h"
#include "search/weighted.h"

#define SEED_ROUNDS 3
#define LEAST_WEIGHTED_THRESHOLD 0.5 /* below which a prefix is most of a vector */
#define LEAST_DENSE_SHARE 0.05       /* of the pairs, that sizes leave at any threshold */
#define PREPARATION_SHARE 0.1        /* of a search's progress */

/* Indexes without signatures, and how they would be swept. A self-join has one of each. */
struct search_draft {
    u32 sides; /* 0: there is no draft */
    struct prefix_index indexes[2];
    struct tiles tiles[2]; /* with that side's entries as rows */
    double range_tests[2]; /* of the load's, likewise */
    struct workload load;
    struct plan plan;
};

static struct sweep sweep_of(const struct search_draft *draft, u32 side)
{
    return (struct sweep){&draft->indexes[side], &draft->indexes[draft->sides - 1 - side],
                          draft->tiles[side], side};
}

static void sample(struct device *device, struct sweep sweep, struct workload *load)
{
    struct planner planner = planner_of(device);
    double tests = (double)sweep.tiles.work * device->tuning.tile_rows;
    if (sweep.tiles.work == 0)
        return;
    u32 samples = plan_samples(&planner, tests);
    u32 counters[SAMPLE_WORDS];
    struct buffer *sums = words_zeroed(device, SAMPLE_WORDS);
    if (compares_texts(sweep.rows->rule.measure))
        FOR_ITEMS(device, sample_texts, samples, .tiles = sweep.tiles,
                  .row_sets = sweep.rows->corpus->sets, .rows = sweep.rows->entries,
                  .column_sets = sweep.columns->corpus->sets, .columns = sweep.columns->entries,
                  .rule = sweep.rows->rule, .counters = sums);
    else if (sweep.rows->rule.measure == MEASURE_TFIDF)
        FOR_ITEMS(device, sample_vectors, samples, .tiles = sweep.tiles,
                  .row_vectors = sweep.rows->corpus->vectors, .rows = sweep.rows->entries,
                  .column_vectors = sweep.columns->corpus->vectors,
                  .columns = sweep.columns->entries, .unit = load->shape.unit, .counters = sums);
    else
        FOR_ITEMS(device, sample_tiles, samples, .tiles = sweep.tiles,
                  .row_sets = sweep.rows->corpus->sets, .rows = sweep.rows->entries,
                  .column_sets = sweep.columns->corpus->sets, .columns = sweep.columns->entries,
                  .counters = sums);
    words_read(device, sums, SAMPLE_WORDS, counters);
    buffer_free(device, &sums);
    double scale = tests / samples;
    load->tile_tests += tests;
    load->range_tests += counters[SAMPLED_TESTS] * scale;
    for (u32 width = 0; width < WIDTHS; width++) {
        load->survivors[width] += counters[SAMPLED_SURVIVORS + width] * scale;
        load->survivor_tokens[width] += counters[SAMPLED_TOKENS + width] * scale;
    }
}

static void make_plan(const struct device *device, struct search_draft *draft)
{
    struct planner planner = planner_of(device);
    draft->plan = plan_filter(&planner, &draft->load, device_free_bytes(device));
}

static void draft_free(struct device *device, struct search_draft *draft)
{
    for (u32 side = 0; side < draft->sides; side++) {
        prefix_index_free(device, &draft->indexes[side]);
        tiles_free(device, &draft->tiles[side]);
    }
    draft->sides = 0;
}

static void draft_indexes(const struct search *search, struct search_draft *draft)
{
    draft->sides = is_self_join(search) ? 1 : 2;
    draft->load.entries = 0;
    for (u32 side = 0; side < draft->sides; side++) {
        bool asks = side == 0 && search->skips.pending;
        draft->indexes[side] = prefix_index_draft(
            search->device, search->sides[side], search->rule, draft->load.shape,
            asks ? search->skips.pending : search->skips.groups, asks ? 0 : search->bases[side]);
        draft->load.entries += draft->indexes[side].entries.count;
    }
}

static struct search_draft draft_in_shape(const struct search *search, struct shape shape)
{
    struct search_draft draft = {.load.shape = shape};
    draft_indexes(search, &draft);
    if (draft.indexes[0].too_large || draft.indexes[1].too_large) {
        draft_free(search->device, &draft);
        draft.load.shape.dense = true;
        draft.load.shape.passes = 1;
        draft_indexes(search, &draft);
    }
    for (u32 side = 0; side < draft.sides; side++) {
        struct sweep sweep = sweep_of(&draft, side);
        draft.tiles[side] = tiles_make(search->device, sweep.rows, sweep.columns, side == 0);
        sample(search->device, sweep_of(&draft, side), &draft.load);
        draft.range_tests[side] = draft.load.range_tests - draft.range_tests[0];
    }
    make_plan(search->device, &draft);
    return draft;
}

static u32 mean_size(const struct search *search)
{
    return (u32)max64(max64(search->sides[0]->mean_size, search->sides[1]->mean_size), 1);
}

static struct text_load text_load_of(const struct search *search)
{
    const struct corpus *const *sides = search->sides;
    return (struct text_load){search->rule, set_count(search), mean_size(search),
                              (u32)max64(sides[0]->largest, sides[1]->largest)};
}

static struct search_draft make_draft(const struct search *search, bool dense, bool grouped)
{
    bool texts = compares_texts(search->rule.measure);
    /* A fragment's columns follow from sizes, which a grouped index does not go by. */
    struct shape shape = {dense || (grouped && texts), grouped,
                          (u32)power_of_two_up(set_count(search) / 2 + 1), .passes = 1};
    if (search->rule.measure == MEASURE_TFIDF)
        shape.unit = weight_unit(search->device, search->sides[0]);
    if (texts && !shape.dense)
        shape.passes = plan_passes(text_load_of(search), device_free_bytes(search->device));
    return draft_in_shape(search, shape);
}

/* With the passes that are still to be drafted. A fragment is hashed and has a mark, which makes it
 * cost as much as two other entries. */
static double draft_ms(const struct device *device, const struct search_draft *draft)
{
    struct planner planner = planner_of(device);
    u32 passes = draft->load.shape.passes;
    return draft->plan.ms * passes +
           plan_drafting(&planner, 2 * draft->load.entries) * (passes - 1);
}

static void keep_faster(struct device *device, struct search_draft *best, struct search_draft other)
{
    if (best->sides && draft_ms(device, best) <= draft_ms(device, &other)) {
        draft_free(device, &other);
    } else {
        draft_free(device, best);
        *best = other;
    }
}

/* While most of the work would be to find what the answer could skip, shows it a few matches of
 * each set, and drafts again without those. */
static void seed(struct sweeper *sweeper, struct search_draft *draft)
{
    const struct search *search = sweeper->batcher->search;
    struct planner planner = planner_of(search->device);
    for (u32 round = 0; round < SEED_ROUNDS && plan_should_seed(&planner, &draft->load); round++) {
        bool dense = draft->load.shape.dense;
        for (u32 side = 0; side < draft->sides; side++)
            sweep_seeds(sweeper, sweep_of(draft, side), 1, round);
        device_enter(search->device, PHASE_INDEX);
        draft_free(search->device, draft);
        *draft = make_draft(search, dense, search->groupable);
    }
}

/* About how many entries buckets would have, or 0 if they cannot serve. */
static u64 bucket_entries(const struct search *search)
{
    u32 size = mean_size(search);
    u64 sets = set_count(search);
    if (search->rule.measure == MEASURE_TFIDF)
        return (u64)((double)sets * (1 + size * (1 - rule_threshold(search->rule))));
    if (!compares_texts(search->rule.measure))
        return sets * probe_prefix(search->rule, size);
    return plan_fragments(text_load_of(search));
}

/* If sizes differ widely, about half as many pairs fit as sizes below a set's own do, and else
 * more. A grouped index also leaves out what is in one group. */
static double least_dense_tests(const struct search *search, bool grouped)
{
    u32 size = mean_size(search);
    double fitting = grouped ? 0 : 1 - (double)smallest_partner(search->rule, size) / size;
    return set_pairs(search) * fmax(fitting / 2, LEAST_DENSE_SHARE);
}

static struct search_draft choose_draft(struct sweeper *sweeper)
{
    const struct search *search = sweeper->batcher->search;
    struct device *device = search->device;
    struct planner planner = planner_of(device);
    u64 forced = device->overrides.plan;
    u64 sets = set_count(search);
    bool texts = compares_texts(search->rule.measure);
    u64 entries = bucket_entries(search);
    bool dense_first =
        search->sides[0]->sets.blocks || !entries ||
        plan_dense_may_beat(&planner, entries, sets, least_dense_tests(search, false));

    /* Few sets or small blocks may leave a dense index so little to do that no other is worth
     * drafting. */
    struct search_draft best = {0};
    bool no_buckets = texts && !forced && entries == 0;
    if (dense_first && !forced) {
        best = make_draft(search, true, false);
        if (!plan_should_try_buckets(&planner, &best.plan, entries) ||
            (no_buckets && !search->seedable))
            return best;
    }
    struct search_draft buckets = make_draft(search, forced == FORCE_DENSE || no_buckets, false);
    if (search->seedable)
        seed(sweeper, &buckets);
    bool grouped = buckets.load.shape.grouped;
    keep_faster(device, &best, buckets);

    if (!forced && (grouped ? !texts : !dense_first) &&
        device_free_bytes(device) > sets * ENTRY_BYTES &&
        plan_should_try_dense(&planner, &best.plan, sets, least_dense_tests(search, grouped)))
        keep_faster(device, &best, make_draft(search, true, grouped));
    return best;
}

static void sweep_draft(struct sweeper *sweeper, struct search_draft *draft, double from, double to)
{
    const struct search *search = sweeper->batcher->search;
    struct device *device = search->device;
    u64 work = draft->tiles[0].work + draft->tiles[1].work;
    if (work == 0)
        return;
    if (!filter_is_ready(device, &draft->plan))
        make_plan(device, draft);
    sweeper_prepare(sweeper, &draft->plan, work);
    for (u32 side = 0; side < draft->sides; side++)
        prefix_index_sign(device, &draft->indexes[side], &draft->plan, sweeper->commons[side]);
    for (u32 side = 0; side < draft->sides; side++) {
        double part = (double)draft->tiles[side].work / (double)work;
        struct plan plan = draft->plan;
        plan.ms *= part;
        plan.survivors *= part;
        double start = side ? to - part * (to - from) : from;
        sweep_tiles(sweeper, sweep_of(draft, side), &plan, start, start + part * (to - from));
    }
    search->tally->entries += draft->load.entries;
    search->tally->tests += work * device->tuning.tile_rows;
    if (draft->plan.ms >= search->tally->plan.ms)
        search->tally->plan = draft->plan;
}

/* Takes the draft of the first, and leaves that of the last. */
static void sweep_passes(struct sweeper *sweeper, struct search_draft *draft, double from,
                         double to)
{
    struct device *device = sweeper->batcher->search->device;
    struct shape shape = draft->load.shape;
    double span = (to - from) / shape.passes;
    for (; shape.pass < shape.passes && batcher_goes_on(sweeper->batcher); shape.pass++) {
        if (shape.pass) {
            device_enter(device, PHASE_INDEX);
            draft_free(device, draft);
            *draft = draft_in_shape(sweeper->batcher->search, shape);
        }
        sweep_draft(sweeper, draft, from + span * shape.pass, from + span * (shape.pass + 1));
    }
}

/* Returns false, with nothing found but seeds, if the accumulators would be faster. */
static bool search_tiles(struct batcher *batcher, double from, double to)
{
    const struct search *search = batcher->search;
    struct sweeper sweeper = {.batcher = batcher};
    struct search_draft draft = choose_draft(&sweeper);
    bool sweeps = !can_accumulate(search->rule.measure) ||
                  !accumulators_beat(search, &draft.plan, draft.load.survivors[WIDTHS - 1]);
    if (sweeps)
        sweep_passes(&sweeper, &draft, from, to);
    draft_free(search->device, &draft);
    if (sweeps && is_self_join(search) && search->sides[0]->has_copies)
        sweep_copies(&sweeper);
    sweeper_free(&sweeper);
    return sweeps;
}

void search_sample(const struct search *search, u32 stride, double *weight)
{
    device_enter(search->device, PHASE_INDEX);
    struct batcher batcher = batcher_start(search);
    struct sweeper sweeper = {.batcher = &batcher};
    struct search_draft draft = make_draft(search, true, false);
    for (u32 side = 0; side < draft.sides; side++) {
        *weight = draft.range_tests[side] * stride / (double)max64(draft.tiles[side].rows, 1);
        sweep_seeds(&sweeper, sweep_of(&draft, side), stride, 0);
    }
    draft_free(search->device, &draft);
    batcher_finish(&batcher);
}

/* Whether a prefix index is worth drafting. */
static bool may_sweep(const struct search *search)
{
    if (search->device->overrides.plan)
        return true;
    if (search->rule.measure == MEASURE_TFIDF)
        return rule_threshold(search->rule) >= LEAST_WEIGHTED_THRESHOLD;
    return !search->top || !same_rule(search->rule, rule_above_zero(search->rule.measure));
}

u64 search_run(const struct search *search)
{
    struct device *device = search->device;
    double span = (1 - device->meter.done) * search->share;
    double from = device->meter.done + PREPARATION_SHARE * span;
    double to = device->meter.done + span;
    device_enter(device, PHASE_INDEX);
    struct batcher batcher = batcher_start(search);
    batcher.to = to;
    if (!may_sweep(search) || !search_tiles(&batcher, from, to))
        search_accumulators(&batcher, from, to);
    return batcher_finish(&batcher);
}
