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
struct band_counts {
    struct collector collector;
    u32 bands;
    struct buffer *floors;
    struct buffer *counters;
    struct top_k top_k;
};

static bool take(void *user, struct matches matches)
{
    struct band_counts *counting = user;
    const struct join *join = counting->collector.join;
    if (join->set_table.squares)
        FOR_ITEMS(join->device, find_weighted_bands, matches.count, .matches = matches,
                  .set_table = join->set_table, .floors = counting->floors,
                  .bands = counting->bands);
    FOR_ITEMS(join->device, count_bands, matches.count, .matches = matches,
              .set_table = join->set_table, .measure = join->search.rule.measure,
              .floors = counting->floors, .bands = counting->bands, .top_k = counting->top_k,
              .counters = counting->counters);
    collector_add(&counting->collector, matches);
    return true;
}

static void reduce(struct answer *answer, struct join *join)
{
    struct histogram *histogram = (struct histogram *)answer;
    struct device *device = join->device;
    struct bands *all = answer->output->bands;
    u32 bands = all->count;
    /* Members rise, so a match's first pairs are among its first members. */
    struct band_counts counting = {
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
    search.user = &counting;
    join->pairs = search_run(&search);
    collector_finish(&counting.collector);

    u64 counts[MAX_BANDS];
    buffer_read(device, counting.counters, 0, bands * sizeof *counts, counts);
    join->delivered |= device_ok(device);
    mutex_lock(&answer->monitor->lock);
    for (u32 band = 0; band < bands && device_ok(device); band++)
        all->at[band].pairs += counts[band];
    mutex_unlock(&answer->monitor->lock);
}

struct answer *histogram_answer(struct answer base)
{
    base.reduce = reduce;
    struct histogram *histogram = answer_allocate(base, sizeof *histogram);
    if (histogram)
        histogram->sorter = (struct sorter){&histogram->answer, .order = AS_FOUND};
    return (struct answer *)histogram;
}
