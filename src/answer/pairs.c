/* Every pair: counted, streamed as found, or sorted. */
#include "answer/collector.h"

struct pairs {
    struct answer answer;
    struct sorter sorter;
};

static void write_rows(void *context, struct row *rows, size_t count, struct pool *pool)
{
    struct pairs *pairs = context;
    output_matches(pairs->answer.output, rows, count, pool);
    if (pairs->sorter.order == AS_FOUND)
        output_flush(pairs->answer.output);
}

static void reduce(struct answer *answer, struct join *join)
{
    struct pairs *pairs = (struct pairs *)answer;
    struct collector collector = {
        join, &pairs->sorter, {write_rows, pairs}, .expansion = {NONE, 0}};
    struct search search = join->search;
    search.take = answer->needs_members ? collector_take : NULL;
    search.user = &collector;
    join->pairs = search_run(&search);
    collector_finish(&collector);
}

static void finish(struct answer *answer, ssjoin_summary *summary)
{
    struct pairs *pairs = (struct pairs *)answer;
    answer->output->expected_rows = summary->pairs;
    if (!answer->needs_members)
        answer->output->rows = summary->pairs;
    sorter_drain(&pairs->sorter, (struct consumer){write_rows, pairs});
}

static void release(struct answer *answer)
{
    sorter_clear(&((struct pairs *)answer)->sorter);
}

struct answer *pairs_answer(struct answer base)
{
    const ssjoin_options *options = &base.question->options;
    base.needs_members = options->on_batch || options->flags & SSJOIN_ALL_LEFT;
    base.reduce = reduce;
    base.finish = finish;
    base.release = release;
    struct pairs *pairs = answer_allocate(base, sizeof *pairs);
    if (pairs)
        pairs->sorter = (struct sorter){
            &pairs->answer, .order = in_any_order(base.question) ? AS_FOUND : BY_RECORDS};
    return (struct answer *)pairs;
}
