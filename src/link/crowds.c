#include "link/crowds.h"

#include "link/clusters.h"

#define GRAIN 1024U
#define LEAST_CROWD 32U     /* originals: twice as many as a record has edges */
#define WORTH_A_SEARCH 256U /* originals, for each that can become a variant */

/* By a cluster's first record. */
struct crowd {
    u32 size;
    u32 leader;
};

struct crowd_search {
    struct link_graph *graph;
    u32 cut;
    u32 *clusters;
    struct crowd *crowds;
    u32 *leaders; /* by original: the one that it may follow, or NONE */
};

static bool is_worth_a_search(const struct link_records *records, u64 originals)
{
    return originals > records->distinct[0] / WORTH_A_SEARCH;
}

/* Saves clustering most tables twice: a crowd's records have their edges full of links. */
static bool may_have_crowds(const struct crowd_search *g)
{
    const struct link_graph *graph = g->graph;
    u64 full = 0;
    for (u32 record = 0; record < graph->records.count; record++)
        full += edges_of(graph, record)[graph->degree - 1].probability >= g->cut;
    return is_worth_a_search(&graph->records, 2 * full);
}

/* The most typical record of each cluster: it has many copies and close links. */
static bool choose_leaders(const struct crowd_search *g, const struct link_list *list)
{
    const struct link_records *records = &g->graph->records;
    u32 *copies = count_sure_copies(records);
    float *scores = link_array(records->task, records->count, sizeof *scores);
    for (const struct link *link = list->links; scores && link < list->links + list->count; link++)
        if (g->clusters[link->records[0]] == g->clusters[link->records[1]])
            for (u32 side = 0; side < 2; side++)
                scores[link->records[side]] += link->similarity;
    for (u32 record = 0; scores && record < records->count; record++) {
        if (!is_original(records, record))
            continue;
        struct crowd *crowd = &g->crowds[g->clusters[record]];
        scores[record] = scores[record] + (float)copies[record];
        if (crowd->size++ == 0 || scores[record] > scores[crowd->leader])
            crowd->leader = record;
    }
    store_release(records->task->store, copies);
    store_release(records->task->store, scores);
    return monitor_ok(records->task->monitor);
}

/* That of the record's own crowd, or else of the nearest that it is linked to. */
static u32 leader_for(const struct crowd_search *g, u32 record)
{
    const struct link_edge *edges = edges_of(g->graph, record);
    const struct crowd *crowd = &g->crowds[g->clusters[record]];
    for (u32 i = 0; i < g->graph->degree && crowd->size < LEAST_CROWD; i++)
        if (edges[i].probability >= g->cut)
            crowd = &g->crowds[g->clusters[edges[i].record]];
    return crowd->size < LEAST_CROWD || crowd->leader == record ? NONE : crowd->leader;
}

/* What holds for an original must hold for its variants, so they have its keys and required
 * values. */
static void meet_leaders(void *context, struct link_range range)
{
    const struct crowd_search *g = context;
    const struct link_records *records = &g->graph->records;
    for (u32 record = range.first; record < range.last; record++) {
        u32 leader = is_original(records, record) ? leader_for(g, record) : NONE;
        if (leader != NONE && hash_rules(records, leader) != hash_rules(records, record))
            leader = NONE;
        g->leaders[record] = leader;
        if (leader == NONE || find_edge(g->graph, record, leader))
            continue;
        edges_of(g->graph, record)[g->graph->degree - 1] = (struct link_edge){.record = NONE};
        add_edges(g->graph, range.lane, record, &leader, 1);
    }
}

/* Keeps the leaders that a record is linked to, and returns how many. A labelled record stays an
 * original, since its label may be about the leader. */
static u32 confirm_leaders(const struct crowd_search *g)
{
    const struct link_records *records = &g->graph->records;
    const ssjoin_options *options = records->task->options;
    for (size_t i = 0; i < 2 * options->label_count; i++) {
        u32 original = records->originals[label_record(records, &options->labels[i / 2], i % 2)];
        if (original != NONE)
            g->leaders[original] = NONE;
    }
    u32 count = 0;
    for (u32 record = 0; record < records->count; record++) {
        u32 *leader = &g->leaders[record];
        const struct link_edge *edge =
            *leader == NONE ? NULL : find_edge(g->graph, record, *leader);
        *leader = edge && edge->probability >= g->cut ? *leader : NONE;
        count += *leader != NONE;
    }
    return count;
}

/* Moves the record's chain to the end of its leader's, and returns the new end. */
static u32 follow(struct link_graph *graph, u32 record, u32 leader, u32 last)
{
    struct link_records *records = &graph->records;
    u32 doubt = CERTAIN - find_edge(graph, record, leader)->probability;
    while (records->next_copy[last] != NONE)
        last = records->next_copy[last];
    records->next_copy[last] = record;
    for (u32 copy = record; copy != NONE; copy = records->next_copy[copy]) {
        records->originals[copy] = leader;
        records->doubts[copy] = (u32)max64(records->doubts[copy], doubt);
    }
    records->distinct[1] = --records->distinct[0];
    return record;
}

static bool make_variants(const struct crowd_search *g)
{
    struct link_records *records = &g->graph->records;
    if (!records->doubts)
        records->doubts = link_array(records->task, records->count, sizeof *records->doubts);
    for (u32 record = 0; records->doubts && record < records->count; record++) {
        u32 leader = g->leaders[record];
        if (leader != NONE) {
            u32 *last = &g->crowds[g->clusters[leader]].leader;
            *last = follow(g->graph, record, leader, *last);
        }
    }
    return records->doubts;
}

/* Whether a record is, on average, in a crowd with another. A few small ones are not worth it. */
static bool has_many_pairs(const struct crowd_search *g)
{
    const struct link_records *records = &g->graph->records;
    u64 pairs = 0;
    for (const struct crowd *crowd = g->crowds; crowd < g->crowds + records->count; crowd++)
        pairs += crowd->size < LEAST_CROWD ? 0 : (u64)crowd->size * (crowd->size - 1);
    return pairs >= records->distinct[0];
}

static bool find_crowds(struct crowd_search *g)
{
    const struct link_task *task = g->graph->records.task;
    struct link_list list;
    if (!list_links(g->graph, g->cut, false, &list))
        return false;
    g->clusters = find_link_clusters(&list, g->cut, &(ssjoin_link_summary){0});
    g->crowds = link_array(task, g->graph->records.count, sizeof *g->crowds);
    g->leaders = link_array(task, g->graph->records.count, sizeof *g->leaders);
    bool found = g->leaders && choose_leaders(g, &list) && has_many_pairs(g);
    store_release(task->store, list.links);
    return found;
}

bool gather_crowds(struct link_graph *graph, const struct link_constants *constants, u32 cut)
{
    const struct link_task *task = graph->records.task;
    struct crowd_search g = {graph, .cut = (u32)max64(cut, DEFAULT_CUT)};
    bool gathered =
        may_have_crowds(&g) && find_crowds(&g) &&
        link_for(task, (struct link_loop){graph->records.count, GRAIN, 0}, meet_leaders, &g) &&
        weigh_graph(graph, constants, (struct link_features){0}) &&
        is_worth_a_search(&graph->records, confirm_leaders(&g)) && make_variants(&g);
    store_release(task->store, g.clusters);
    store_release(task->store, g.crowds);
    store_release(task->store, g.leaders);
    return gathered;
}
