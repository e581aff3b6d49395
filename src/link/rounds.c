#include "link/rounds.h"

#include "link/crowds.h"
#include "link/neighbours.h"

#define MOST_ROUNDS 4U /* each of which can shrink a crowd tenfold or more */

static bool weigh(struct link_graph *graph, const struct link_constants *constants)
{
    return weigh_duplicates(graph, constants, (struct link_features){0});
}

bool find_edges(struct link_task *task, const struct link_constants *constants, u32 cut,
                struct link_graph *graph)
{
    if (!build_graph(task, graph) || !is_self_link(&graph->records))
        return monitor_ok(task->monitor);
    for (u32 round = 1;
         weigh(graph, constants) && meet_neighbours(graph) && weigh(graph, constants) &&
         round < MOST_ROUNDS && gather_crowds(graph, constants, cut);
         round++) {
        task->share = 0;
        if (!search_graph(graph))
            break;
    }
    return monitor_ok(task->monitor);
}
