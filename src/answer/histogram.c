/* Counts all pairs into the output's bands, on the device. */
#include "answer/collector.h"
#include "device/primitives.h"

struct histogram {
    struct answer answer;
    struct sorter sorter;
};

static void offer_rows(void *context, struct row *rows, size_t count, struct pool *pool)
{
    (void)pool;
    const struct output *output = context;
    for (const struct row *row = rows; count-- > 0; row += output->format.limbs)
        bands_offer(output->bands, band_of_row(output->bands, output->format, row),
                    output_convert(output, row));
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
    struct bands *all = answer->output->bands;
    u32 bands = all->count;
    /* Members rise, so a match's first pairs are among its first members. */
    struct census census = {
        {join,
         &histogram->sorter,
         {offer_rows, answer->output},
         .expansion = {EXAMPLES, 0},
         .repeatable = true,
         .sparse = true},
        bands,
        buffer_from(device, all->floors, bands, sizeof(struct score)),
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
        all->at[band].pairs += counts[band];
    pthread_mutex_unlock(&answer->monitor->lock);
}

struct answer *histogram_answer(struct answer base)
{
    base.reduce = reduce;
    struct histogram *histogram = answer_allocate(base, sizeof *histogram);
    if (histogram)
        histogram->sorter = (struct sorter){&histogram->answer, .order = AS_FOUND};
    return (struct answer *)histogram;
}
