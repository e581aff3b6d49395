/* Pairs by band of similarity, with the first few of each as examples.
 *
 * Bands are a twentieth wide, and 1 has its own. For the overlap measure the first LINEAR_BANDS
 * are one token wide, and each later one is twice the last. */
#include "answer/collector.h"
#include "device/primitives.h"
#include "measure/threshold.h"

#define STEPS 20
#define LINEAR_BANDS 10

_Static_assert(MAX_BANDS >= LINEAR_BANDS + 32, "doubling bands reach any overlap");

struct examples {
    ssjoin_batch batch;
    u64 left[EXAMPLES];
    u64 right[EXAMPLES];
    double similarity[EXAMPLES];
};

struct histogram {
    struct answer answer;
    struct sorter sorter;
    struct score floors[MAX_BANDS]; /* where each band starts */
    u32 count;
    ssjoin_band bands[MAX_BANDS];
    struct examples examples[MAX_BANDS];
};

static void add_band(struct histogram *histogram, struct score floor, double low, double high)
{
    u32 i = histogram->count++;
    struct examples *examples = &histogram->examples[i];
    examples->batch =
        (ssjoin_batch){0, examples->left, examples->right, examples->similarity, NULL};
    histogram->floors[i] = floor;
    histogram->bands[i] = (ssjoin_band){low, high, 0, &examples->batch};
}

static struct score step_score(u32 measure, u64 step)
{
    return measure == MEASURE_COSINE ? (struct score){step * step, (u64)STEPS * STEPS}
                                     : (struct score){step, STEPS};
}

static void make_bands(struct histogram *histogram, struct rule rule)
{
    struct score threshold = {rule.num, rule.den};
    if (rule.measure == MEASURE_OVERLAP) {
        for (u64 low = rule.num, width = 1; low == rule.num || low <= MAX_SET_SIZE; low += width) {
            width *= histogram->count < LINEAR_BANDS ? 1 : 2;
            add_band(histogram, (struct score){low, 1}, (double)low,
                     (double)(width == 1 ? low : low + width));
        }
        return;
    }
    for (u32 step = 0; step <= STEPS; step++) {
        if (score_reaches(threshold, step_score(rule.measure, step + 1)))
            continue;
        struct score floor = step_score(rule.measure, step);
        add_band(histogram, floor,
                 score_reaches(floor, threshold) ? step / (double)STEPS : rule_threshold(rule),
                 step < STEPS ? (step + 1) / (double)STEPS : 1);
    }
}

static void offer(struct examples *examples, u64 left, u64 right, double similarity)
{
    size_t i = examples->batch.count;
    for (size_t known = 0; known < i; known++)
        if (examples->left[known] == left && examples->right[known] == right)
            return;
    examples->batch.count += i < EXAMPLES;
    for (; i > 0 && (examples->left[i - 1] != left ? examples->left[i - 1] > left
                                                   : examples->right[i - 1] > right);
         i--) {
        if (i < EXAMPLES) {
            examples->left[i] = examples->left[i - 1];
            examples->right[i] = examples->right[i - 1];
            examples->similarity[i] = examples->similarity[i - 1];
        }
    }
    if (i < EXAMPLES) {
        examples->left[i] = left;
        examples->right[i] = right;
        examples->similarity[i] = similarity;
    }
}

static void offer_rows(void *context, struct row *rows, size_t count, struct pool *pool)
{
    (void)pool;
    struct histogram *histogram = context;
    struct row_format format = histogram->answer.output->format;
    for (const struct row *row = rows; count-- > 0; row += format.limbs) {
        u32 band = 0;
        while (band + 1 < histogram->count && row_reaches(format, row, histogram->floors[band + 1]))
            band++;
        offer(&histogram->examples[band], row->left,
              row->right - histogram->answer.output->first_right, row_similarity(format, row));
    }
}

/* One unit's bands; see kernels/answer/histogram.cl. */
struct census {
    struct collector collector;
    u32 bands;
    struct buffer *floors;
    struct buffer *counters;
    struct podium podium;
};

static bool take(void *user, struct matches matches)
{
    struct census *census = user;
    const struct join *join = census->collector.join;
    if (join->roster.squares)
        FOR_ITEMS(join->device, find_weighted_bands, matches.count, .matches = matches,
                  .roster = join->roster, .floors = census->floors, .bands = census->bands);
    FOR_ITEMS(join->device, count_bands, matches.count, .matches = matches, .roster = join->roster,
              .measure = join->search.rule.measure, .floors = census->floors,
              .bands = census->bands, .podium = census->podium, .counters = census->counters);
    collector_add(&census->collector, matches);
    return true;
}

static void reduce(struct answer *answer, struct join *join)
{
    struct histogram *histogram = (struct histogram *)answer;
    struct device *device = join->device;
    u32 bands = histogram->count;
    /* Members rise, so a match's first pairs are among its first members. */
    struct census census = {
        {join,
         &histogram->sorter,
         {offer_rows, histogram},
         .expansion = {EXAMPLES, 0},
         .repeatable = true,
         .sparse = true},
        bands,
        buffer_from(device, histogram->floors, bands, sizeof(struct score)),
        words_zeroed(device, 2 * bands),
        {words_zeroed(device, bands), words_zeroed(device, bands * (EXAMPLES - 1)), EXAMPLES}};
    struct search search = join->search;
    search.take = take;
    search.user = &census;
    join->pairs = search_run(&search);
    collector_finish(&census.collector);

    u64 counts[MAX_BANDS];
    buffer_read(device, census.counters, 0, bands * sizeof *counts, counts);
    join->delivered |= device_ok(device);
    pthread_mutex_lock(&answer->monitor->lock);
    for (u32 band = 0; band < bands && device_ok(device); band++)
        histogram->bands[band].pairs += counts[band];
    pthread_mutex_unlock(&answer->monitor->lock);
}

static void finish(struct answer *answer, ssjoin_summary *summary)
{
    struct histogram *histogram = (struct histogram *)answer;
    u32 count = histogram->count;
    while (answer->question->rule.measure == MEASURE_OVERLAP && count > 1 &&
           histogram->bands[count - 1].pairs == 0)
        count--;
    summary->bands = histogram->bands;
    summary->band_count = count;
}

struct answer *histogram_answer(struct answer base)
{
    base.reduce = reduce;
    base.finish = finish;
    struct histogram *histogram = answer_allocate(base, sizeof *histogram);
    if (histogram) {
        histogram->sorter = (struct sorter){&histogram->answer, .order = AS_FOUND};
        make_bands(histogram, base.question->rule);
    }
    return (struct answer *)histogram;
}
