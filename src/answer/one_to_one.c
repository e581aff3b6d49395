/* Links that use no record twice. The device sorts the matches for greedy.h.
 *
 * Where there are many, nearly all come after one of their records is taken. A unit that is the
 * whole run is then searched again in falling bands of score, each without the sets that are used
 * up. Other units cannot know which those are. */
#include "answer/collector.h"
#include "answer/greedy.h"
#include "device/primitives.h"
#include "search/descend.h"

struct one_to_one {
    struct answer answer;
    struct sorter sorter;
    struct greedy greedy;
};

/* The search at the threshold itself, which gives up collecting beyond `most` matches. */
struct attempt {
    struct collector collector;
    u64 most;
    bool given_up;
};

static bool take_few(void *user, struct matches matches)
{
    struct attempt *attempt = user;
    if (!attempt->given_up)
        collector_add(&attempt->collector, matches);
    attempt->given_up = attempt->collector.total > attempt->most;
    return !attempt->given_up || !attempt->collector.sorter->answer->skips;
}

static void choose_collected(struct one_to_one *links)
{
    sorter_drain(&links->sorter, greedy_consumer(&links->greedy));
    greedy_settle(&links->greedy);
}

static bool retire(void *user, struct rule floor)
{
    (void)floor;
    struct collector *collector = user;
    struct one_to_one *links = (struct one_to_one *)collector->sorter->answer;
    struct join *join = collector->join;
    collector_finish(collector);
    choose_collected(links);
    device_progress(join->device, join->device->meter.done);
    struct buffer *taken =
        buffer_from(join->device, links->greedy.taken, links->answer.source->records, 1);
    FOR_ITEMS(join->device, drop_taken, join->set_table.count, .set_table = join->set_table,
              .taken = taken, .groups = join->search.skips.groups);
    buffer_free(join->device, &taken);
    return true;
}

static void reduce(struct answer *answer, struct join *join)
{
    struct one_to_one *links = (struct one_to_one *)answer;
    struct host_set_table host = set_table_download(join, NULL);
    mutex_lock(&answer->monitor->lock);
    greedy_link_copies(&links->greedy, &host);
    mutex_unlock(&answer->monitor->lock);
    host_set_table_free(&host);

    u64 few = few_matches(&join->search, 1);
    struct attempt attempt = {{join, &links->sorter, greedy_consumer(&links->greedy),
                               .expansion = {1, 0}, .repeatable = true},
                              .most = join->whole ? few : UINT64_MAX};
    struct search search = join->search;
    search.take = take_few;
    search.user = &attempt;
    search.share = join->whole ? 0.5 : 1;
    join->pairs = search_run(&search);
    if (attempt.given_up) {
        collector_discard(&attempt.collector);
        sorter_clear(&links->sorter);
        join->search.take = collector_take;
        join->search.user = &attempt.collector;
        join->search.skips.groups = groups_new(join);
        descend(&join->search, few, retire);
    }
    collector_finish(&attempt.collector);
}

static void finish(struct answer *answer, ssjoin_summary *summary)
{
    (void)summary;
    struct one_to_one *links = (struct one_to_one *)answer;
    struct row *chosen = links->greedy.chosen;
    struct row_format format = answer->output->format;
    size_t count = 0;
    choose_collected(links);
    for (size_t left = 0; left < left_records(answer->source); left++)
        if (links->greedy.taken[left] && chosen[left * format.limbs].right)
            memmove(chosen + count++ * format.limbs, chosen + left * format.limbs,
                    row_bytes(format));
    output_matches(answer->output, chosen, count, NULL);
}

static void release(struct answer *answer)
{
    sorter_clear(&((struct one_to_one *)answer)->sorter);
    greedy_free(&((struct one_to_one *)answer)->greedy);
}

struct answer *one_to_one_answer(struct answer base)
{
    base.skips = may_skip(base.question);
    base.reduce = reduce;
    base.finish = finish;
    base.release = release;
    struct one_to_one *links = answer_allocate(base, sizeof *links);
    if (links) {
        links->sorter = (struct sorter){&links->answer, .order = BY_SCORE};
        greedy_start(&links->greedy, &links->answer);
    }
    return (struct answer *)links;
}
