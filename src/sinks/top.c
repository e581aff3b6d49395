/* Each left record's best matches, in a heap with the worst on top. */
#include <stdlib.h>

#include "sinks/sink.h"

struct partner {
    struct score score;
    u32 record;
};

/* Grows as needed, so that a large K costs nothing for records with few matches. */
struct heap {
    u32 count;
    u32 capacity;
    struct partner partners[];
};

struct top {
    struct sink sink;
    struct heap **heaps; /* by left record; NULL until it has a match */
};

static bool is_worse(struct partner x, struct partner y)
{
    int sign = compare_scores(x.score, y.score);
    return sign ? sign < 0 : x.record > y.record;
}

static void replace_worst(struct heap *heap, struct partner partner)
{
    struct partner *at = heap->partners;
    u64 i = 0;
    for (u64 child = 1; child < heap->count; i = child, child = 2 * i + 1) {
        child += child + 1 < heap->count && is_worse(at[child + 1], at[child]);
        if (!is_worse(at[child], partner))
            break;
        at[i] = at[child];
    }
    at[i] = partner;
}

/* Returns whether the partner was kept. */
static bool offer(struct top *top, u32 record, struct partner partner)
{
    struct job *job = top->sink.job;
    struct heap *heap = top->heaps[record];
    u32 count = heap ? heap->count : 0;
    if (heap && count == job->options.top) {
        bool better = is_worse(heap->partners[0], partner);
        if (better)
            replace_worst(heap, partner);
        return better;
    }
    if (!heap || count == heap->capacity) {
        u32 capacity = (u32)min64(2 * (u64)count + 2, job->options.top);
        heap = realloc(heap, sizeof *heap + capacity * sizeof partner);
        if (!heap)
            return error_no_memory(&job->error);
        heap->capacity = capacity;
        top->heaps[record] = heap;
    }
    heap->count = count + 1;
    u32 i = count;
    for (; i > 0 && is_worse(partner, heap->partners[(i - 1) / 2]); i = (i - 1) / 2)
        heap->partners[i] = heap->partners[(i - 1) / 2];
    heap->partners[i] = partner;
    return true;
}

/* Partners of one set tie, so after the first that is refused, all later ones would be. */
static void offer_all(struct top *top, struct members to, struct members partners,
                      struct score score)
{
    for (u32 i = 0;
         i < to.count && to.records[i] < left_records(top->sink.job) && sink_goes_on(&top->sink);
         i++)
        for (u32 j = 0; j < partners.count; j++)
            if (partners.records[j] != to.records[i] &&
                !offer(top, to.records[i], (struct partner){score, partners.records[j]}))
                break;
}

static void take(struct sink *sink, struct matches *matches)
{
    for (const struct match *row = matches->rows; row < matches->rows + matches->count; row++) {
        struct members x = members_of(matches, row->left);
        struct members y = members_of(matches, row->right);
        struct score score = score_of(sink->job->rule.measure, row);
        offer_all((struct top *)sink, x, y, score);
        if (row->left != row->right)
            offer_all((struct top *)sink, y, x, score);
    }
}

static void finish(struct sink *sink, ssjoin_summary *summary)
{
    (void)summary;
    for (u32 record = 0; record < left_records(sink->job); record++) {
        struct heap *heap = ((struct top *)sink)->heaps[record];
        u32 count = heap ? heap->count : 0;
        /* A heap sort, which leaves the best first. */
        for (u32 end = count; end-- > 1;) {
            struct partner worst = heap->partners[0];
            heap->count = end;
            replace_worst(heap, heap->partners[end]);
            heap->partners[end] = worst;
        }
        for (u32 i = 0; i < count; i++)
            output_pair(sink->output, record, heap->partners[i].record, heap->partners[i].score);
    }
}

static void release(struct sink *sink)
{
    struct heap **heaps = ((struct top *)sink)->heaps;
    for (u32 record = 0; heaps && record < left_records(sink->job); record++)
        free(heaps[record]);
}

struct sink *top_sink(struct sink base)
{
    struct job *job = base.job;
    base.keep = KEEP_SETS;
    base.take = take;
    base.finish = finish;
    base.release = release;
    struct top *top = sink_allocate(&base, sizeof *top);
    if (top)
        top->heaps =
            store_allocate(&job->store, left_records(job), sizeof(struct heap *), &job->error);
    return (struct sink *)top;
}
