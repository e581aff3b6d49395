#include "link/links.h"

#include "base/sort.h"
#include "link/require.h"

#define GRAIN 4096U
#define PROBABILITY_BITS 20

struct collecting {
    const struct link_graph *graph;
    u32 cut;
    bool only_best;
    u64 *starts;        /* by range; first their counts */
    struct link *links; /* NULL while they are counted */
};

static float similarity_between(const struct link_graph *graph, u32 x, u32 y)
{
    struct comparison comparison;
    compare_pair(graph, x, y, &comparison);
    return similarity_of(&graph->model, &comparison);
}

static bool is_open(const struct link_edge *edge, u32 cut)
{
    return edge && !edge->is_barred && edge->probability >= cut;
}

/* Whether another edge stands for this one. */
static bool gives_way(const struct collecting *c, u32 record, const struct link_edge *edge)
{
    if (is_self_link(&c->graph->records))
        return edge->record < record && is_open(find_edge(c->graph, edge->record, record), c->cut);
    return c->only_best && !is_likeliest(c->graph, edge);
}

static void collect_links(void *context, struct link_range range)
{
    const struct collecting *c = context;
    u64 place = c->starts[range.first / GRAIN];
    for (u32 record = range.first; record < range.last; record++) {
        const struct link_edge *edges = edges_of(c->graph, record);
        for (const struct link_edge *e = edges; e < edges + c->graph->degree && e->record != NONE;
             e++) {
            if (!is_open(e, c->cut) || gives_way(c, record, e))
                continue;
            if (c->links)
                c->links[place] =
                    (struct link){{(u32)min64(record, e->record), (u32)max64(record, e->record)},
                                  e->probability,
                                  e->similarity,
                                  edge_number(c->graph, e)};
            place++;
        }
    }
    c->starts[range.first / GRAIN] = place;
}

/* Writes the labelled links unless `links` is NULL, and returns how many there are. */
static u64 collect_labelled(const struct link_graph *graph, struct link *links)
{
    const struct link_records *records = &graph->records;
    const ssjoin_options *options = records->task->options;
    u64 count = 0;
    for (const ssjoin_label *label = options->labels;
         label < options->labels + options->label_count; label++) {
        u32 x = records->originals[label_record(records, label, 0)];
        u32 y = records->originals[label_record(records, label, 1)];
        if (!label->is_match || x == y || x == NONE || y == NONE)
            continue;
        if (links) {
            const struct link_edge *edge = find_edge(graph, x, y);
            links[count] = (struct link){{(u32)min64(x, y), (u32)max64(x, y)},
                                         CERTAIN,
                                         similarity_between(graph, x, y),
                                         edge ? edge_number(graph, edge) : NO_SCORES};
        }
        count++;
    }
    return count;
}

static bool sort_links(const struct link_task *task, const struct link *links,
                       struct link_list *list)
{
    struct keyed *items = link_array(task, 2 * (u64)list->count, sizeof *items);
    list->links = link_array(task, list->count, sizeof *list->links);
    if (!list->links)
        return false;
    for (u32 i = 0; i < list->count; i++)
        items[i] = (struct keyed){CERTAIN - links[i].probability, i};
    const struct keyed *sorted =
        sort_keyed(task->pool, items, items + list->count, list->count, 0, PROBABILITY_BITS);
    for (u32 i = 0; i < list->count; i++)
        list->links[i] = links[sorted[i].value];
    store_release(task->store, items);
    return true;
}

bool list_links(const struct link_graph *graph, u32 cut, bool only_best, struct link_list *list)
{
    const struct link_task *task = graph->records.task;
    struct link_loop loop = {graph->records.left, GRAIN, 0};
    u64 ranges = divide_up(loop.items, GRAIN);
    struct collecting c = {graph, cut, only_best, .starts = link_array(task, ranges, sizeof(u64))};
    if (!link_for(task, loop, collect_links, &c))
        return false;
    u64 count = collect_labelled(graph, NULL);
    for (u64 range = 0; range < ranges; range++) {
        count += c.starts[range];
        c.starts[range] = count - c.starts[range];
    }
    if (count >= NONE)
        return error_set(&task->monitor->error, SSJOIN_ERROR_MEMORY,
                         "there are over %u links; raise the threshold", NONE);
    *list = (struct link_list){graph, .count = (u32)count};
    c.links = link_array(task, count, sizeof *c.links);
    if (link_for(task, loop, collect_links, &c)) {
        collect_labelled(graph, c.links);
        sort_links(task, c.links, list);
    }
    store_release(task->store, c.links);
    return monitor_ok(task->monitor);
}

struct link link_between(const struct link_graph *graph, u32 x, u32 y, const struct link *link)
{
    const struct link_records *records = &graph->records;
    struct link own =
        link ? *link : (struct link){{0}, CERTAIN, 1, copies_number(graph, records->originals[x])};
    own.records[0] = (u32)min64(x, y);
    own.records[1] = (u32)max64(x, y);
    if (is_variant(records, x) || is_variant(records, y)) {
        u32 doubt = (u32)max64(records->doubts[x], records->doubts[y]);
        own.probability = (u32)min64(own.probability, CERTAIN - doubt);
        own.similarity = similarity_between(graph, x, y);
    }
    return own;
}

bool find_adjacency(const struct link_list *list, struct adjacency *adjacency)
{
    const struct link_records *records = &list->graph->records;
    u64 *starts = adjacency->starts =
        link_array(records->task, records->count + (u64)2, sizeof(u64));
    adjacency->links = link_array(records->task, 2 * (u64)list->count, sizeof(u32));
    if (!adjacency->links)
        return false;
    for (u32 i = 0; i < list->count; i++)
        for (u32 side = 0; side < 2; side++)
            starts[list->links[i].records[side] + (u64)2]++;
    for (u32 record = 0; record < records->count; record++)
        starts[record + (u64)2] += starts[record + (u64)1];
    for (u32 i = 0; i < list->count; i++)
        for (u32 side = 0; side < 2; side++)
            adjacency->links[starts[list->links[i].records[side] + (u64)1]++] = i;
    return true;
}

void release_links(const struct link_list *list, const struct adjacency *adjacency)
{
    struct store *store = list->graph->records.task->store;
    store_release(store, list->links);
    store_release(store, adjacency->starts);
    store_release(store, adjacency->links);
}
