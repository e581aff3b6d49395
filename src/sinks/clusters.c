/* Connected components, by union-find in which the first record of each is its root. */
#include "sinks/sink.h"

struct clusters {
    struct sink sink;
    u32 *parents;
};

static u32 root_of(u32 *parents, u32 record)
{
    while (parents[record] != record) {
        parents[record] = parents[parents[record]];
        record = parents[record];
    }
    return record;
}

static void unite(u32 *parents, u32 x, u32 y)
{
    x = root_of(parents, x);
    y = root_of(parents, y);
    parents[x > y ? x : y] = x > y ? y : x;
}

/* A set's records are united once, however many matches it has. */
static u32 unite_set(u32 *parents, const struct matches *matches, u32 set)
{
    struct members members = members_of(matches, set);
    for (u32 i = 1; i < members.count && !matches->seen[set]; i++)
        unite(parents, members.records[0], members.records[i]);
    matches->seen[set] = true;
    return members.records[0];
}

static void take(struct sink *sink, struct matches *matches)
{
    u32 *parents = ((struct clusters *)sink)->parents;
    for (const struct match *row = matches->rows; row < matches->rows + matches->count; row++) {
        u32 x = unite_set(parents, matches, row->left);
        unite(parents, x, unite_set(parents, matches, row->right));
    }
}

static void finish(struct sink *sink, ssjoin_summary *summary)
{
    struct job *job = sink->job;
    u32 *parents = ((struct clusters *)sink)->parents;
    u32 *sizes = store_allocate(&job->store, job->records, sizeof *sizes, &job->error);
    sink->output->expected_rows = job->records;
    for (u32 record = 0; sizes && record < job->records; record++) {
        u32 root = root_of(parents, record);
        summary->clusters += root == record;
        summary->largest_cluster = max64(summary->largest_cluster, ++sizes[root]);
        output_row(sink->output, record, root, 0);
    }
}

struct sink *clusters_sink(struct sink base)
{
    struct job *job = base.job;
    base.keep = KEEP_SETS;
    base.take = take;
    base.finish = finish;
    struct clusters *clusters = sink_allocate(&base, sizeof *clusters);
    if (!clusters)
        return NULL;
    clusters->parents = store_allocate(&job->store, job->records, sizeof(u32), &job->error);
    for (u32 record = 0; clusters->parents && record < job->records; record++)
        clusters->parents[record] = record;
    return &clusters->sink;
}
