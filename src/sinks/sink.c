#include "sinks/sink.h"

#include <stdlib.h>

void *sink_allocate(const struct sink *base, size_t size)
{
    struct sink *sink = calloc(1, size);
    if (sink)
        *sink = *base;
    else
        error_no_memory(&base->job->error);
    return sink;
}

static void write_sizes(struct sink *sink, ssjoin_summary *summary)
{
    (void)summary;
    for (u32 record = 0; record < sink->job->records; record++)
        output_row(sink->output, record, sink->job->sizes[record], 0);
}

struct sink *sink_create(struct job *job, struct output *output)
{
    struct sink base = {.job = job, .output = output};
    switch (job->options.answer) {
    case SSJOIN_ANSWER_PAIRS:
        return pairs_sink(base);
    case SSJOIN_ANSWER_TOP:
        return top_sink(base);
    case SSJOIN_ANSWER_ONE_TO_ONE:
        return one_to_one_sink(base);
    case SSJOIN_ANSWER_CLUSTERS:
        return clusters_sink(base);
    case SSJOIN_ANSWER_UNMATCHED:
        return unmatched_sink(base);
    case SSJOIN_ANSWER_HISTOGRAM:
        return histogram_sink(base);
    case SSJOIN_ANSWER_SIZES:
        base.finish = write_sizes;
        break;
    case SSJOIN_ANSWER_SETS: /* unit_export writes the rows */
        break;
    }
    return sink_allocate(&base, sizeof base);
}
