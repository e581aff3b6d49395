/* Every pair: counted, streamed as found, or merged from the device's sorted runs. */
#include "sinks/sorter.h"

struct pairs {
    struct sink sink;
    struct sorter sorter;
};

static void write_matches(void *output, const struct match *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        output_match(output, &rows[i]);
}

static void take(struct sink *sink, struct matches *matches)
{
    if (sink->sorted) {
        sorter_add(&((struct pairs *)sink)->sorter, matches);
    } else {
        write_matches(sink->output, matches->rows, matches->count);
        output_flush(sink->output);
    }
}

static void finish(struct sink *sink, ssjoin_summary *summary)
{
    sink->output->expected_rows = summary->pairs;
    if (sink->keep == KEEP_NOTHING)
        sink->output->rows = summary->pairs;
    sorter_drain(&((struct pairs *)sink)->sorter, write_matches, sink->output);
}

static void release(struct sink *sink)
{
    sorter_release(&((struct pairs *)sink)->sorter);
}

struct sink *pairs_sink(struct sink base)
{
    const ssjoin_options *options = &base.job->options;
    base.keep = options->on_batch ? KEEP_RECORDS : KEEP_NOTHING;
    base.sorted = !options->unsorted;
    base.take = take;
    base.finish = finish;
    base.release = release;
    struct pairs *pairs = sink_allocate(&base, sizeof *pairs);
    if (pairs)
        pairs->sorter = sorter_start(base.job, BY_RECORDS);
    return (struct sink *)pairs;
}
