/* The left records that have no match. */
#include "sinks/sink.h"

struct unmatched {
    struct sink sink;
    u8 *matched; /* by record */
};

static void mark_set(u8 *matched, const struct matches *matches, u32 set)
{
    if (matches->seen[set])
        return;
    matches->seen[set] = true;
    struct members members = members_of(matches, set);
    for (u32 i = 0; i < members.count; i++)
        matched[members.records[i]] = true;
}

static void take(struct sink *sink, struct matches *matches)
{
    u8 *matched = ((struct unmatched *)sink)->matched;
    for (const struct match *row = matches->rows; row < matches->rows + matches->count; row++) {
        mark_set(matched, matches, row->left);
        mark_set(matched, matches, row->right);
    }
}

static void finish(struct sink *sink, ssjoin_summary *summary)
{
    (void)summary;
    for (u32 record = 0; record < left_records(sink->job); record++)
        if (!((struct unmatched *)sink)->matched[record])
            output_row(sink->output, record, 0, 0);
}

struct sink *unmatched_sink(struct sink base)
{
    struct job *job = base.job;
    base.keep = KEEP_SETS;
    base.take = take;
    base.finish = finish;
    struct unmatched *unmatched = sink_allocate(&base, sizeof *unmatched);
    if (unmatched)
        unmatched->matched = store_allocate(&job->store, job->records, 1, &job->error);
    return (struct sink *)unmatched;
}
