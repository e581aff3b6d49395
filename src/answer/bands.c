#include "answer/bands.h"

#include "measure/threshold.h"

#define STEPS 20
#define LINEAR_BANDS 10 /* of the overlap measure */

_Static_assert(MAX_BANDS >= LINEAR_BANDS + 32, "doubling bands reach any overlap");

static void add_band(struct bands *bands, struct score floor, double low, double high)
{
    u32 i = bands->count++;
    bands->floors[i] = floor;
    bands->at[i] = (ssjoin_band){low, high, 0, &bands->examples[i].batch};
}

static struct score step_score(u32 measure, u64 step)
{
    return measure == MEASURE_COSINE ? (struct score){step * step, (u64)STEPS * STEPS}
                                     : (struct score){step, STEPS};
}

static void add_overlap_bands(struct bands *bands, u64 least)
{
    for (u64 low = least, width = 1; low == least || low <= MAX_SET_SIZE; low += width) {
        width *= bands->count < LINEAR_BANDS ? 1 : 2;
        add_band(bands, (struct score){low, 1}, (double)low,
                 (double)(width == 1 ? low : low + width));
    }
}

static void add_even_bands(struct bands *bands, struct rule rule)
{
    struct score threshold = {rule.num, rule.den};
    for (u32 step = 0; step <= STEPS; step++) {
        if (score_reaches(threshold, step_score(rule.measure, step + 1)))
            continue;
        struct score floor = step_score(rule.measure, step);
        add_band(bands, floor,
                 score_reaches(floor, threshold) ? step / (double)STEPS : rule_threshold(rule),
                 step < STEPS ? (step + 1) / (double)STEPS : 1);
    }
}

void bands_start(struct bands *bands, const struct question *question)
{
    struct rule rule = question->rule;
    bands->measure = rule.measure;
    for (struct examples *e = bands->examples; e < bands->examples + MAX_BANDS; e++)
        e->batch = (ssjoin_batch){0, e->left, e->right, e->similarity,
                                  .confidence = is_link(question) ? e->confidence : NULL};
    if (rule.measure == MEASURE_OVERLAP)
        add_overlap_bands(bands, rule.num);
    else
        add_even_bands(bands, question->no_threshold ? (struct rule){0, 1, .measure = rule.measure}
                                                     : rule);
}

u32 band_of_row(const struct bands *bands, struct row_format format, const struct row *row)
{
    u32 band = 0;
    while (band + 1 < bands->count && row_reaches(format, row, bands->floors[band + 1]))
        band++;
    return band;
}

u32 band_of_score(const struct bands *bands, struct score score)
{
    u32 band = 0;
    while (band + 1 < bands->count && score_reaches(score, bands->floors[band + 1]))
        band++;
    return band;
}

static void put_example(struct examples *examples, size_t i, struct pair pair)
{
    examples->left[i] = pair.left;
    examples->right[i] = pair.right;
    examples->similarity[i] = pair.similarity;
    examples->confidence[i] = pair.confidence;
}

void bands_offer(struct bands *bands, u32 band, struct pair pair)
{
    struct examples *e = &bands->examples[band];
    size_t place = 0;
    for (size_t i = 0; i < e->batch.count; i++) {
        if (e->left[i] == pair.left && e->right[i] == pair.right)
            return;
        place += e->left[i] != pair.left ? e->left[i] < pair.left : e->right[i] < pair.right;
    }
    if (place == EXAMPLES)
        return;
    e->batch.count += e->batch.count < EXAMPLES;
    for (size_t i = e->batch.count - 1; i-- > place;)
        put_example(e, i + 1,
                    (struct pair){e->left[i], e->right[i], e->similarity[i], e->confidence[i]});
    put_example(e, place, pair);
}

void bands_report(const struct bands *bands, ssjoin_summary *summary)
{
    u32 count = bands->count;
    while (bands->measure == MEASURE_OVERLAP && count > 1 && bands->at[count - 1].pairs == 0)
        count--;
    summary->bands = bands->at;
    summary->band_count = count;
}
