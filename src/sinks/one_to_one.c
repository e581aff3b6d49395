/* The greedy matching: all pairs by falling similarity, each kept if both its records are free. */
#include "sinks/sorter.h"

struct one_to_one {
    struct sink sink;
    struct sorter sorter;
    u8 *taken;            /* by record */
    struct match *chosen; /* by left record; an overlap of 0 is none */
};

static void take(struct sink *sink, struct matches *matches)
{
    sorter_add(&((struct one_to_one *)sink)->sorter, matches);
}

static void choose(void *context, const struct match *rows, size_t count)
{
    struct one_to_one *links = context;
    for (const struct match *row = rows; row < rows + count; row++) {
        if (links->taken[row->left] || links->taken[row->right])
            continue;
        links->taken[row->left] = links->taken[row->right] = true;
        links->chosen[row->left] = *row;
    }
    job_advance(links->sink.job, PHASE_ANSWER, 0);
}

static void finish(struct sink *sink, ssjoin_summary *summary)
{
    (void)summary;
    struct one_to_one *links = (struct one_to_one *)sink;
    sorter_drain(&links->sorter, choose, links);
    for (u32 left = 0; left < left_records(sink->job); left++)
        if (links->taken[left] && links->chosen[left].overlap)
            output_match(sink->output, &links->chosen[left]);
}

static void release(struct sink *sink)
{
    sorter_release(&((struct one_to_one *)sink)->sorter);
}

struct sink *one_to_one_sink(struct sink base)
{
    struct job *job = base.job;
    base.keep = KEEP_RECORDS;
    base.take = take;
    base.finish = finish;
    base.release = release;
    struct one_to_one *links = sink_allocate(&base, sizeof *links);
    if (links) {
        links->sorter = sorter_start(job, BY_SIMILARITY);
        links->taken = store_allocate(&job->store, job->records, 1, &job->error);
        links->chosen =
            store_allocate(&job->store, left_records(job), sizeof *links->chosen, &job->error);
    }
    return (struct sink *)links;
}
