#include "search/descend.h"

#include "device/primitives.h"
#include "measure/threshold.h"
#include "search/search.h"

#define MATCHES_PER_WANTED 4
#define LEAST_MATCHES (64 * KIB)
#define BAND_SHARE 0.25 /* of the progress that is left */

/* In SCORE_LEVELS. High bands cost little, so even with few matches each reaches only so far. */
#define FIRST_BAND 205
#define WIDEST_BAND 102
#define LOWEST_FLOOR 200

/* A crowd has this many times `few` matches of 0.7 or more. Among fewer pairs none is looked for.
 */
#define CROWD_FACTOR 128
#define CROWD_LEVEL 717
#define LEAST_CROWD_PAIRS 2e8
#define CROWD_STRIDE 16

u64 few_matches(const struct search *search, u32 each)
{
    u64 forced = search->device->overrides.rows;
    return forced ? forced : MATCHES_PER_WANTED * set_count(search) * each + LEAST_MATCHES;
}

static u32 best_score(const struct search *search)
{
    return (u32)min64(search->sides[0]->largest, search->sides[1]->largest);
}

static struct rule rule_at(const struct search *search, u32 level)
{
    return rule_at_least(search->rule, level, SCORE_LEVELS, best_score(search));
}

/* How many matches are expected at each level. */
struct score_histogram {
    const struct search *search;
    double weight; /* of the sample at hand */
    double matches[SCORE_LEVELS + 1];
};

static bool add_sample(void *user, struct matches matches)
{
    struct score_histogram *histogram = user;
    const struct search *search = histogram->search;
    struct buffer *counters = words_zeroed(search->device, SCORE_LEVELS + 1);
    u32 counts[SCORE_LEVELS + 1];
    FOR_ITEMS(search->device, count_levels, matches.count, .matches = matches,
              .measure = search->rule.measure, .best = best_score(search),
              .x = candidates_of(search, 0), .y = candidates_of(search, 1), .counts = counters);
    words_read(search->device, counters, SCORE_LEVELS + 1, counts);
    buffer_free(search->device, &counters);
    for (u32 level = 0; level <= SCORE_LEVELS; level++)
        histogram->matches[level] += counts[level] * histogram->weight;
    return true;
}

static struct score_histogram sample_scores(const struct search *search, u32 lowest, u32 stride)
{
    struct score_histogram histogram = {.search = search};
    struct search sample = *search;
    sample.rule = rule_at(search, lowest);
    sample.take = add_sample;
    sample.user = &histogram;
    search_sample(&sample, stride, &histogram.weight);
    return histogram;
}

static bool is_crowded(const struct score_histogram *histogram, u32 ceiling, u64 few)
{
    double matches = 0;
    for (u32 level = CROWD_LEVEL; level < ceiling; level++)
        matches += histogram->matches[level];
    return matches > (double)few * (histogram->search->device->overrides.rows ? 1 : CROWD_FACTOR);
}

bool has_crowd(const struct search *search, u64 few)
{
    bool forced = search->device->overrides.rows;
    if (!forced && set_pairs(search) < LEAST_CROWD_PAIRS)
        return false;
    struct score_histogram histogram =
        sample_scores(search, CROWD_LEVEL, forced ? 1 : CROWD_STRIDE);
    return is_crowded(&histogram, SCORE_LEVELS + 1, few);
}

/* The floor of the band below `ceiling`, from `lowest` up. */
static u32 choose_floor(const struct score_histogram *histogram, u32 ceiling, u32 lowest, u64 few)
{
    double above = 0;
    for (u32 level = ceiling; level-- > lowest;) {
        double matches = above + histogram->matches[level];
        /* Many pairs may tie, and those wait until all above them are done. */
        if (matches > (double)few)
            return level + (level + 1 < ceiling && (above > 0 || matches > 4.0 * (double)few));
        above = matches;
    }
    return lowest;
}

void descend(const struct search *search, u64 few, retire_fn *retire)
{
    struct search band = *search;
    band.share = search->share * BAND_SHARE;
    for (u32 ceiling = SCORE_LEVELS + 1; device_ok(search->device);) {
        u32 lowest =
            ceiling - (u32)min64(ceiling, ceiling > SCORE_LEVELS ? FIRST_BAND : WIDEST_BAND);
        lowest = search->top ? (u32)min64(lowest, CROWD_LEVEL) : lowest < LOWEST_FLOOR ? 0 : lowest;
        struct score_histogram histogram = sample_scores(search, lowest, 1);
        bool is_past_crowd = search->top && !is_crowded(&histogram, ceiling, few);
        ceiling = is_past_crowd ? 0 : choose_floor(&histogram, ceiling, lowest, few);
        band.top = is_past_crowd ? search->top : 0;
        band.rule = rule_at(search, ceiling);
        search_run(&band);
        if (!retire(search->user, band.rule) || same_rule(band.rule, search->rule))
            return;
    }
}
