/* Connected components. The device finds those of a unit's sets, and the host joins the units' in a
 * union-find of records, in which the first record of each is its root. */
#include "answer/answer.h"
#include "base/forest.h"
#include "device/primitives.h"

struct clusters {
    struct answer answer;
    u32 *parents;
};

struct forest {
    const struct join *join;
    struct buffer *parents;
};

static bool take(void *user, struct matches matches)
{
    const struct forest *forest = user;
    struct device *device = forest->join->device;
    FOR_ITEMS(device, unite, matches.count, .matches = matches, .parents = forest->parents);
    FOR_ITEMS(device, flatten, forest->join->set_table.count, .parents = forest->parents);
    return true;
}

static u32 group_of(struct answer *answer, u32 record)
{
    return forest_root(((struct clusters *)answer)->parents, record);
}

static void reduce(struct answer *answer, struct join *join)
{
    struct forest forest = {join, groups_new(join)};
    struct search search = join->search;
    search.take = take;
    search.user = &forest;
    search.skips.groups = answer->skips ? forest.parents : NULL;
    search.seedable = search.groupable = answer->skips;
    join->pairs = search_run(&search);

    struct host_set_table host = set_table_download(join, forest.parents);
    mutex_lock(&answer->monitor->lock);
    for (u32 set = 0; set < host.count; set++) {
        u32 root = host.words[set];
        for (u32 i = host.starts[set] + (root == set); root != NONE && i < host.starts[set + 1];
             i++)
            forest_unite(((struct clusters *)answer)->parents, host.records[host.starts[root]],
                         host.records[i]);
    }
    mutex_unlock(&answer->monitor->lock);
    host_set_table_free(&host);
}

static void finish(struct answer *answer, ssjoin_summary *summary)
{
    u32 records = answer->source->records;
    u32 *parents = ((struct clusters *)answer)->parents;
    u32 *sizes = answer_array(answer, records, sizeof *sizes);
    answer->output->expected_rows = records;
    for (u32 record = 0; sizes && record < records; record++) {
        u32 root = parents[record] = parents[parents[record]];
        count_member(summary, root, ++sizes[root]);
        output_row(answer->output, record, root, 0);
    }
}

struct answer *clusters_answer(struct answer base)
{
    base.skips = may_skip(base.question);
    base.reduce = reduce;
    base.finish = finish;
    base.group_of = base.skips ? group_of : NULL;
    struct clusters *clusters = answer_allocate(base, sizeof *clusters);
    if (!clusters)
        return NULL;
    clusters->parents = answer_array(&base, base.source->records, sizeof(u32));
    forest_start(clusters->parents, base.source->records);
    return &clusters->answer;
}
