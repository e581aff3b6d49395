#include "link/neighbours.h"

#include "link/links.h"

#define GRAIN 256U
#define LEAST_FOLLOWED (CERTAIN / 4)
#define FOLLOWED_LINKS 8U /* of a record */

struct meeting {
    const struct link_graph *graph;
    struct link_list list;
    struct adjacency adjacency;
};

/* A record itself, then its edges' records, and then the new candidates. */
struct known {
    u32 count;
    u32 limit;
    u32 records[1 + MAX_DEGREE + MAX_CANDIDATES];
};

/* The other end of one of a record's likeliest links, or NONE after the last. */
static u32 neighbour_of(const struct meeting *m, u32 record, u32 place)
{
    u64 at = m->adjacency.starts[record] + place;
    return place < FOLLOWED_LINKS && at < m->adjacency.starts[record + 1]
               ? other_end(&m->list.links[m->adjacency.links[at]], record)
               : NONE;
}

static void add_neighbours(const struct meeting *m, u32 record, struct known *known)
{
    u32 other;
    for (u32 place = 0;
         known->count < known->limit && (other = neighbour_of(m, record, place)) != NONE; place++) {
        u32 is_known = 0;
        for (u32 i = 0; i < known->count; i++)
            is_known |= known->records[i] == other;
        known->records[known->count] = other;
        known->count += !is_known;
    }
}

static void meet_some(void *context, struct link_range range)
{
    const struct meeting *m = context;
    for (u32 record = range.first; record < range.last; record++) {
        if (neighbour_of(m, record, 0) == NONE)
            continue;
        const struct link_edge *edges = edges_of(m->graph, record);
        struct known known = {1, .records = {record}};
        for (u32 i = 0; i < m->graph->degree && edges[i].record != NONE; i++)
            known.records[known.count++] = edges[i].record;
        u32 first = known.count;
        known.limit = first + MAX_CANDIDATES;
        add_neighbours(m, record, &known);
        for (u32 place = 0, other; (other = neighbour_of(m, record, place)) != NONE; place++)
            add_neighbours(m, other, &known);
        u32 count = 0;
        for (u32 i = first; i < known.count; i++)
            if (may_meet(m->graph->records.task->source, record, known.records[i]))
                known.records[count++] = known.records[i];
        if (count)
            add_edges(m->graph, range.lane, record, known.records, count);
    }
}

bool meet_neighbours(struct link_graph *graph)
{
    const struct link_task *task = graph->records.task;
    struct meeting m = {.graph = graph};
    if (!list_links(graph, LEAST_FOLLOWED, false, &m.list) ||
        !find_adjacency(&m.list, &m.adjacency))
        return false;
    link_for(task, (struct link_loop){graph->records.left, GRAIN, 0.01}, meet_some, &m);
    release_links(&m.list, &m.adjacency);
    return monitor_ok(task->monitor);
}
