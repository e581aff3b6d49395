/* Pairs by band of similarity, with the first few of each as examples.
 *
 * Bands are a twentieth wide, and 1 has its own. For the overlap measure the first LINEAR_BANDS
 * are one token wide, and each later one is twice the last. */
#include "join/threshold.h"
#include "sinks/sink.h"

#define STEPS 20
#define LINEAR_BANDS 10
#define MAX_BANDS (LINEAR_BANDS + 32)
#define EXAMPLES 3

struct examples {
    ssjoin_batch batch;
    u64 left[EXAMPLES];
    u64 right[EXAMPLES];
    double similarity[EXAMPLES];
};

struct histogram {
    struct sink sink;
    struct score floors[MAX_BANDS]; /* where each band starts */
    u32 count;
    ssjoin_band bands[MAX_BANDS];
    struct examples examples[MAX_BANDS];
};

static void add_band(struct histogram *histogram, struct score floor, double low, double high)
{
    u32 i = histogram->count++;
    struct examples *examples = &histogram->examples[i];
    examples->batch = (ssjoin_batch){0, examples->left, examples->right, examples->similarity};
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
        if (compare_scores(step_score(rule.measure, step + 1), threshold) <= 0)
            continue;
        struct score floor = step_score(rule.measure, step);
        add_band(histogram, floor,
                 compare_scores(floor, threshold) < 0 ? rule_threshold(rule) : step / (double)STEPS,
                 step < STEPS ? (step + 1) / (double)STEPS : 1);
    }
}

static void offer(struct examples *examples, u64 left, u64 right, double similarity)
{
    size_t i = examples->batch.count;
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

static void add_match(struct histogram *histogram, const struct matches *matches,
                      const struct match *row)
{
    const struct job *job = histogram->sink.job;
    struct score score = score_of(job->rule.measure, row);
    u32 band = 0;
    while (band + 1 < histogram->count && compare_scores(score, histogram->floors[band + 1]) >= 0)
        band++;
    struct members x = members_of(matches, row->left);
    struct members y = members_of(matches, row->right);
    bool same = row->left == row->right;
    histogram->bands[band].pairs +=
        same ? (u64)x.count * (x.count - 1) / 2 : (u64)x.count * y.count;
    /* Members rise, so a match's first pairs are among its first members. */
    for (u32 i = 0; i < min64(x.count, EXAMPLES); i++)
        for (u32 j = same ? i + 1 : 0; j < min64(y.count, EXAMPLES + 1); j++)
            offer(&histogram->examples[band], min64(x.records[i], y.records[j]),
                  row_of(job, (u32)max64(x.records[i], y.records[j])),
                  score_value(job->rule.measure, score));
}

static void take(struct sink *sink, struct matches *matches)
{
    for (u32 i = 0; i < matches->count; i++)
        add_match((struct histogram *)sink, matches, &matches->rows[i]);
}

static void finish(struct sink *sink, ssjoin_summary *summary)
{
    struct histogram *histogram = (struct histogram *)sink;
    u32 count = histogram->count;
    while (sink->job->rule.measure == MEASURE_OVERLAP && count > 1 &&
           histogram->bands[count - 1].pairs == 0)
        count--;
    summary->bands = histogram->bands;
    summary->band_count = count;
}

struct sink *histogram_sink(struct sink base)
{
    base.keep = KEEP_SETS;
    base.take = take;
    base.finish = finish;
    struct histogram *histogram = sink_allocate(&base, sizeof *histogram);
    if (histogram)
        make_bands(histogram, base.job->rule);
    return (struct sink *)histogram;
}
