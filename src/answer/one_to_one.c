/* Links that use no record twice. The device sorts the matches for greedy.h.
 *
 * Where there are many, nearly all come after one of their records is taken. A unit that is the
 * whole run is then searched again in falling bands of score, each without the sets that are used
 * up. Other units cannot know which those are. */
#include "answer/collector.h"
#include "answer/greedy.h"
#include "device/primitives.h"
#include "measure/threshold.h"

/* Matches for each set that are cheaper to sort than to avoid. */
#define FEW_MATCHES 4
#define LEAST_MATCHES (64 * KIB)

/* A band's width, in 1024ths of the best score: narrow at first, where matches crowd. */
#define LEVELS 1024
#define FIRST_BAND 16
#define WIDEST_BAND 128
#define BAND_SHARE 0.3 /* of the progress that is left */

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

static void search_in_bands(struct one_to_one *links, struct collector *collector, u64 few)
{
    struct join *join = collector->join;
    struct device *device = join->device;
    struct search search = join->search;
    u32 largest = (u32)min64(search.sides[0]->largest, search.sides[1]->largest);
    search.take = collector_take;
    search.user = collector;
    search.skips.groups = groups_new(join);
    search.share = BAND_SHARE;
    for (u32 level = LEVELS, width = FIRST_BAND; device_ok(device);) {
        level -= (u32)min64(level, width);
        search.rule = rule_at_least(join->search.rule, level, LEVELS, largest);
        search_run(&search);
        u64 found = collector->total;
        collector_finish(collector);
        choose_collected(links);
        device_progress(device, device->meter.done);
        if (same_rule(search.rule, join->search.rule))
            return;
        struct buffer *taken =
            buffer_from(device, links->greedy.taken, links->answer.source->records, 1);
        FOR_ITEMS(device, drop_taken, join->set_table.count, .set_table = join->set_table,
                  .taken = taken, .groups = search.skips.groups);
        buffer_free(device, &taken);
        width = (u32)clamp64(found > few ? width / 2 : 2 * width, 1, WIDEST_BAND);
    }
}

static void reduce(struct answer *answer, struct join *join)
{
    struct one_to_one *links = (struct one_to_one *)answer;
    struct device *device = join->device;
    struct host_set_table host = set_table_download(join, NULL);
    pthread_mutex_lock(&answer->monitor->lock);
    greedy_link_copies(&links->greedy, &host);
    pthread_mutex_unlock(&answer->monitor->lock);
    host_set_table_free(&host);

    u64 few = device->overrides.rows ? device->overrides.rows
                                     : FEW_MATCHES * (u64)join->set_table.count + LEAST_MATCHES;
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
        search_in_bands(links, &attempt.collector, few);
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
