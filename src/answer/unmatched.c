/* The left records that have no match. */
#include "answer/answer.h"
#include "device/primitives.h"

struct unmatched {
    struct answer answer;
    u8 *matched; /* by record */
};

struct marks {
    const struct join *join;
    struct buffer *matched; /* by set */
    struct buffer *groups;
    u32 done;
};

static bool take(void *user, struct matches matches)
{
    const struct marks *marks = user;
    FOR_ITEMS(marks->join->device, mark_matched, matches.count, .matches = matches,
              .set_table = marks->join->set_table, .done = marks->done, .matched = marks->matched,
              .groups = marks->groups);
    return true;
}

static void reduce(struct answer *answer, struct join *join)
{
    /* With one input, a set that is done may still be another's only match. */
    bool two_inputs = answer->source->two_inputs;
    struct marks marks = {join, words_zeroed(join->device, join->set_table.count), groups_new(join),
                          two_inputs ? NONE : join->set_table.count};
    struct search search = join->search;
    search.take = take;
    search.user = &marks;
    search.skips.groups = answer->skips ? marks.groups : NULL;
    search.seedable = answer->skips;
    search.groupable = answer->skips && !two_inputs;
    join->pairs = search_run(&search);

    struct host_set_table host = set_table_download(join, marks.matched);
    mutex_lock(&answer->monitor->lock);
    for (u32 set = 0; set < host.count; set++)
        for (u32 i = host.starts[set]; host.words[set] && i < host.starts[set + 1]; i++)
            ((struct unmatched *)answer)->matched[host.records[i]] = true;
    mutex_unlock(&answer->monitor->lock);
    host_set_table_free(&host);
}

static u32 group_of(struct answer *answer, u32 record)
{
    return ((struct unmatched *)answer)->matched[record] ? NONE : record;
}

static void finish(struct answer *answer, ssjoin_summary *summary)
{
    (void)summary;
    for (u32 record = 0; record < left_records(answer->source); record++)
        if (!((struct unmatched *)answer)->matched[record])
            output_row(answer->output, record, 0, 0);
}

struct answer *unmatched_answer(struct answer base)
{
    base.skips = may_skip(base.question);
    base.reduce = reduce;
    base.finish = finish;
    base.group_of = base.skips && !base.source->two_inputs ? group_of : NULL;
    struct unmatched *unmatched = answer_allocate(base, sizeof *unmatched);
    if (unmatched)
        unmatched->matched = answer_array(&base, base.source->records, 1);
    return (struct answer *)unmatched;
}
