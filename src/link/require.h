/* Checks a graph's edges against the requirements. The devices do that, in an ordinary join in
 * which each pair is a block of its own, so a requirement means the same here as everywhere. */
#ifndef SSJOIN_LINK_REQUIRE_H
#define SSJOIN_LINK_REQUIRE_H

#include "exec/worker.h"
#include "link/graph.h"

/* Bars the edges that fail or whose probability is below `least`, and fills graph->scores. Records
 * of one input that fail with their own copies, as by an empty value, can then match nothing. */
bool check_requirements(struct worker *workers, u32 count, struct answer base, u32 least,
                        struct link_graph *graph);

/* Where an edge's scores are, in units of the number of requirements. */
static inline u64 edge_number(const struct link_graph *graph, const struct link_edge *edge)
{
    return (u64)(edge - graph->edges);
}

static inline u64 copies_number(const struct link_graph *graph, u32 original)
{
    return (u64)graph->records.left * graph->degree + original;
}

#endif
