#include "search/planner.h"

#include <math.h>

#include "measure/threshold.h"

/* Nanoseconds on one compute unit, fitted to an H100 and to a Zen 3 core. Only their ratios choose
 * a plan. The sum sizes the first launch; later ones are sized by the clock. */
struct costs {
    double test;      /* of two signatures */
    double test_word; /* and for each of their words */
    double survivor;
    double survivor_token;
    double entry_word; /* writing a word of a signature */
    double entry;      /* drafting one */
    double sample;
    double start_ms; /* of building and sampling any index */
    /* Of the accumulators. */
    double posting;
    double query;
    double sum;
    double addition;
    double match_token;
    double text_byte; /* of a side that a few records are joined with */
    /* Of a spool that the device keeps. */
    double fingerprint;
};

static const struct costs gpu_costs = {0,  0.06, 6,    0.17, 4, 30, 100, 0.3,
                                       20, 5000, 0.04, 0.15, 1, 15, 60};
static const struct costs cpu_costs = {0.2, 0.4,  70,   1.0,  5, 80, 800, 0.5,
                                       40,  2000, 0.03, 0.45, 6, 40, 40};

/* For each 256 bits; fewer cost the same. */
#define TENSOR_TEST_NS 0.03
#define TENSOR_ROW_NS 15 /* its need, and its share of the start of a tile */

/* On a thread of the host. */
#define HOST_FINGERPRINT_NS 25
#define HOST_TEST_NS 2

#define PASS_ENTRIES 32      /* of fragments, for each text; more would only take memory */
#define LEAST_TILE_TESTS 450 /* for a row: those of its own tile, and the start of that */
#define USUAL_OVER_LEAST 3   /* of the tests of a dense index */
#define LAUNCH_MS 0.01
#define POSTING_BYTES 32 /* with its share of the vectors, while it is sorted */

static const struct costs *costs_of(const struct planner *planner)
{
    return planner->limits->type == DEVICE_CPU ? &cpu_costs : &gpu_costs;
}

static double to_ms(const struct planner *planner, double ns)
{
    return ns / core_count(planner->limits) / 1e6;
}

static struct plan estimate(const struct planner *planner, const struct workload *load, u32 width,
                            bool tensor)
{
    const struct costs *costs = costs_of(planner);
    u32 words = 1U << width;
    double tests = costs == &cpu_costs ? load->range_tests : load->tile_tests;
    double test = tensor ? TENSOR_TEST_NS * (double)divide_up(words, 4)
                         : costs->test + costs->test_word * words;
    double ns = tests * test + load->survivors[width] * costs->survivor +
                load->survivor_tokens[width] * costs->survivor_token +
                (double)load->entries * (words * costs->entry_word + (tensor ? TENSOR_ROW_NS : 0));
    return (struct plan){load->shape, tensor, width, to_ms(planner, ns), load->survivors[width],
                         false};
}

static bool prefers_tensor(const struct planner *planner)
{
    return planner->tensor && planner->overrides->filter != FORCE_PORTABLE;
}

static bool is_allowed(const struct planner *planner, u32 width, bool tensor)
{
    const struct overrides *forced = planner->overrides;
    if (forced->bits && forced->bits != 64U << width)
        return false;
    if (tensor)
        return prefers_tensor(planner) && width > 0;
    return forced->filter != FORCE_TENSOR || !planner->tensor || forced->bits == 64;
}

struct plan plan_filter(const struct planner *planner, const struct workload *load, u64 free_bytes)
{
    struct plan best = estimate(planner, load, 0, false);
    bool found = false;
    /* No other could save a launch's time, and this one is built with the basic program. */
    if (best.ms < LAUNCH_MS && is_allowed(planner, 0, false))
        return best;
    for (u32 width = 0; width < WIDTHS; width++) {
        u64 bytes = (load->entries + PADDING) * sizeof(u64) << width;
        /* A quarter stays free for survivors and matches. */
        bool fits = bytes <= min64(free_bytes / 4 * 3, planner->limits->max_allocation);
        for (int tensor = 0; tensor < 2; tensor++) {
            struct plan plan = estimate(planner, load, width, tensor);
            if (is_allowed(planner, width, tensor) && (!found || (fits && plan.ms < best.ms))) {
                best = plan;
                found = true;
            }
        }
    }
    return best;
}

struct plan plan_at_width(const struct planner *planner, const struct workload *load, u32 width)
{
    return estimate(planner, load, width, prefers_tensor(planner) && width > 0);
}

u32 plan_samples(const struct planner *planner, double tile_tests)
{
    /* About a hundredth of the time of the cheapest filter. */
    const struct costs *costs = costs_of(planner);
    double samples = tile_tests * (costs->test + costs->test_word) / costs->sample / 100;
    if (costs == &cpu_costs)
        return (u32)clamp64((u64)samples, 1024, 1U << 16);
    /* A GPU takes no longer for a few samples on each compute unit than for one. */
    u64 least = min64((u64)core_count(planner->limits) * 256, (u64)tile_tests / 64 + 1);
    return (u32)clamp64((u64)samples, least, 1U << 20);
}

static double least_dense_ms(const struct planner *planner, u64 sets, double tests)
{
    const struct costs *costs = costs_of(planner);
    double test = prefers_tensor(planner) ? TENSOR_TEST_NS : costs->test + costs->test_word;
    return to_ms(planner, tests * test + (double)sets * costs->entry);
}

double plan_drafting(const struct planner *planner, u64 entries)
{
    const struct costs *costs = costs_of(planner);
    return costs->start_ms + to_ms(planner, (double)entries * costs->entry);
}

bool plan_should_try_dense(const struct planner *planner, const struct plan *best, u64 sets,
                           double tests)
{
    return best->ms * (double)max64(best->shape.passes, 1) >
           2 * (costs_of(planner)->start_ms + least_dense_ms(planner, sets, tests));
}

/* Were every bucket small. */
static double least_buckets_ms(const struct planner *planner, u64 entries)
{
    struct workload load = {.entries = entries, .tile_tests = LEAST_TILE_TESTS * (double)entries};
    return plan_drafting(planner, entries) +
           plan_at_width(planner, &load, prefers_tensor(planner)).ms;
}

bool plan_should_try_buckets(const struct planner *planner, const struct plan *best, u64 entries)
{
    return best->ms > least_buckets_ms(planner, entries);
}

bool plan_dense_may_beat(const struct planner *planner, u64 entries, u64 sets, double tests)
{
    return costs_of(planner)->start_ms + least_dense_ms(planner, sets, USUAL_OVER_LEAST * tests) <
           least_buckets_ms(planner, entries);
}

static u32 fragment_count(struct rule rule, u32 size)
{
    return (u32)min64(allowed_edits(rule, size, size) + 1, MAX_FRAGMENTS);
}

u32 plan_passes(struct text_load load, u64 free_bytes)
{
    u64 count = fragment_count(load.rule, load.mean_size);
    u64 entries = load.sets * count * count;
    /* Long texts may have many times the entries of the mean, and those are counted in 32 bits. */
    double most = fragment_count(load.rule, load.largest);
    double mean = fmin(most, 1 + 2 * load.mean_size * (1 - rule_threshold(load.rule)));
    u64 passes = max64(divide_up(count * count, PASS_ENTRIES),
                       divide_up((u64)(2 * most * mean * (double)load.sets), UINT32_MAX));
    return (u32)clamp64(divide_up(entries * ENTRY_BYTES * 3, free_bytes + 1), passes,
                        max64(passes, count));
}

u64 plan_fragments(struct text_load load)
{
    u64 count = allowed_edits(load.rule, load.mean_size, load.mean_size) + 1;
    bool serves = count <= MAX_FRAGMENTS && load.mean_size >= 2 * count &&
                  plan_passes(load, UINT64_MAX / 2) <= count;
    return serves ? load.sets * count * count : 0;
}

bool plan_should_seed(const struct planner *planner, const struct workload *load)
{
    /* What survives the widest signature nearly always matches. */
    const struct costs *costs = costs_of(planner);
    double saved = load->survivors[WIDTHS - 1] * costs->survivor;
    double spent = (double)load->entries * (costs->entry + costs->survivor);
    if (planner->overrides->seed)
        return planner->overrides->seed == FORCE_ON;
    return to_ms(planner, saved) > costs->start_ms + 2 * to_ms(planner, spent);
}

struct plan plan_sketch_filter(const struct planner *planner, u64 queries, u64 records)
{
    /* Sizes rule out about half of the pairs, and a GPU tests a tile's 256 rows in any case. */
    double columns = (double)records / 2;
    struct workload load = {.shape.dense = true,
                            .tile_tests = (double)round_up(queries, 256) * columns,
                            .range_tests = (double)queries * columns};
    return plan_at_width(planner, &load, SKETCH_WIDTH);
}

bool plan_should_filter_sketches(const struct planner *planner, u64 queries, u64 records, u64 text)
{
    const struct costs *costs = costs_of(planner);
    return costs->start_ms + plan_sketch_filter(planner, queries, records).ms <
           to_ms(planner, (double)text * costs->text_byte);
}

double plan_parts(const struct planner *planner, double text, double loads)
{
    return to_ms(planner, text * costs_of(planner)->text_byte) * (2 + 4 * loads);
}

double plan_components(const struct planner *planner, const struct component_load *load)
{
    const struct costs *costs = costs_of(planner);
    double passes = load->kept > 1 ? 1 + load->kept : load->kept > 0 ? 1 : 1.0 / load->devices;
    double test = prefers_tensor(planner) ? TENSOR_TEST_NS : costs->test + 2 * costs->test_word;
    double connecting_ms =
        load->kept > 0
            ? to_ms(planner, load->fingerprints * costs->fingerprint + load->tests * test) *
                  load->kept
            : (load->fingerprints * HOST_FINGERPRINT_NS + load->tests * HOST_TEST_NS) /
                  load->threads / 1e6;
    return to_ms(planner, load->text * costs->text_byte) * passes + connecting_ms +
           plan_parts(planner, load->text * load->largest, load->loads * load->largest);
}

struct plan plan_accumulators(const struct planner *planner, const struct accumulator_load *load)
{
    const struct costs *costs = costs_of(planner);
    double ns = load->postings * costs->posting + load->queries * costs->query +
                load->sums * costs->sum + load->additions * costs->addition +
                load->matches * (costs->survivor + load->size * costs->match_token);
    return (struct plan){.ms = to_ms(planner, ns), .survivors = load->matches, .accumulates = true};
}

bool plan_should_accumulate(const struct planner *planner, const struct accumulator_load *load,
                            double ms, u64 free_bytes)
{
    if (planner->overrides->plan)
        return planner->overrides->plan == FORCE_ACCUMULATORS;
    return load->postings * POSTING_BYTES < (double)free_bytes &&
           load->postings * sizeof(u32) < (double)planner->limits->max_allocation &&
           2 * costs_of(planner)->start_ms + 1.2 * plan_accumulators(planner, load).ms < ms;
}
