/* The greedy matching: pairs by falling similarity, each kept if both its records are free.
 *
 * A match of two sets stands for all pairs of their records, and is sorted as the first of them.
 * When that pair is over, the match waits in a heap as its next pair of free records. So 100,000
 * equal lines are one match, not five billion. */
#include <stdlib.h>

#include "sinks/sorter.h"

struct one_to_one {
    struct sink sink;
    struct sorter sorter;
    u8 *taken;            /* by record */
    u32 *next_copy;       /* by record: a later one with its set and none free between; or 0 */
    struct match *chosen; /* by left record; an overlap of 0 is none */
    struct match *waiting;
    size_t count;
    size_t capacity;
};

static struct match lower_first(struct match m)
{
    return m.left < m.right ? m
                            : (struct match){m.right, m.left, m.overlap, m.right_size, m.left_size};
}

static struct members link_copies(struct one_to_one *links, const struct matches *matches, u32 set)
{
    struct members members = members_of(matches, set);
    for (u32 i = 1; i < members.count && !matches->seen[set]; i++)
        links->next_copy[members.records[i - 1]] = members.records[i];
    matches->seen[set] = true;
    return members;
}

static void take(struct sink *sink, struct matches *matches)
{
    struct one_to_one *links = (struct one_to_one *)sink;
    for (struct match *row = matches->rows; row < matches->rows + matches->count; row++) {
        bool same = row->left == row->right;
        row->left = link_copies(links, matches, row->left).records[0];
        row->right = link_copies(links, matches, row->right).records[same];
        *row = lower_first(*row);
    }
    sorter_add(&links->sorter, matches);
}

/* The first free copy after `record`, or 0. */
static u32 next_free(struct one_to_one *links, u32 record)
{
    u32 found = links->next_copy[record];
    while (found && links->taken[found])
        found = links->next_copy[found];
    while (record != found) {
        u32 next = links->next_copy[record];
        links->next_copy[record] = found;
        record = next;
    }
    return found;
}

static bool is_before(const struct one_to_one *links, const struct match *x, const struct match *y)
{
    return sorter_compare(&links->sorter, x, y) < 0;
}

static void push(struct one_to_one *links, struct match match)
{
    if (!array_reserve(&links->waiting, &links->capacity, links->count + 1, sizeof match)) {
        error_no_memory(&links->sink.job->error);
        return;
    }
    size_t i = links->count++;
    for (; i > 0 && is_before(links, &match, &links->waiting[(i - 1) / 2]); i = (i - 1) / 2)
        links->waiting[i] = links->waiting[(i - 1) / 2];
    links->waiting[i] = match;
}

static struct match pop(struct one_to_one *links)
{
    struct match *heap = links->waiting;
    struct match first = heap[0];
    struct match last = heap[--links->count];
    size_t i = 0;
    for (size_t child = 1; child < links->count; i = child, child = 2 * i + 1) {
        child += child + 1 < links->count && is_before(links, &heap[child + 1], &heap[child]);
        if (!is_before(links, &heap[child], &last))
            break;
        heap[i] = heap[child];
    }
    heap[i] = last;
    return first;
}

static void consider(struct one_to_one *links, struct match match)
{
    u8 *taken = links->taken;
    if (!taken[match.left] && !taken[match.right]) {
        taken[match.left] = taken[match.right] = true;
        links->chosen[match.left] = match;
    }
    if (taken[match.left]) {
        match.left = next_free(links, match.left);
        if (match.left == 0)
            return;
    }
    while (match.right && (taken[match.right] || match.right == match.left))
        match.right = next_free(links, match.right);
    if (match.right)
        push(links, lower_first(match));
}

/* Considers the waiting matches that come before `row`, or all if it is NULL. */
static void catch_up(struct one_to_one *links, const struct match *row)
{
    while (links->count && (!row || is_before(links, &links->waiting[0], row)) &&
           sink_goes_on(&links->sink))
        consider(links, pop(links));
}

static void choose(void *context, const struct match *rows, size_t count)
{
    struct one_to_one *links = context;
    for (const struct match *row = rows; row < rows + count; row++) {
        catch_up(links, row);
        consider(links, *row);
    }
    job_advance(links->sink.job, PHASE_ANSWER, 0);
}

static void finish(struct sink *sink, ssjoin_summary *summary)
{
    (void)summary;
    struct one_to_one *links = (struct one_to_one *)sink;
    sorter_drain(&links->sorter, choose, links);
    catch_up(links, NULL);
    for (u32 left = 0; left < left_records(sink->job); left++)
        if (links->taken[left] && links->chosen[left].overlap)
            output_match(sink->output, &links->chosen[left]);
}

static void release(struct sink *sink)
{
    sorter_release(&((struct one_to_one *)sink)->sorter);
    free(((struct one_to_one *)sink)->waiting);
}

struct sink *one_to_one_sink(struct sink base)
{
    struct job *job = base.job;
    base.keep = KEEP_SETS;
    base.take = take;
    base.finish = finish;
    base.release = release;
    struct one_to_one *links = sink_allocate(&base, sizeof *links);
    if (links) {
        links->sorter = sorter_start(job, BY_SIMILARITY);
        links->taken = store_allocate(&job->store, job->records, 1, &job->error);
        links->next_copy = store_allocate(&job->store, job->records, sizeof(u32), &job->error);
        links->chosen =
            store_allocate(&job->store, left_records(job), sizeof *links->chosen, &job->error);
    }
    return (struct sink *)links;
}
