/* Two spoilt copies of one thing may share no rare key, but each is linked with a third. */
#ifndef SSJOIN_LINK_NEIGHBOURS_H
#define SSJOIN_LINK_NEIGHBOURS_H

#include "link/graph.h"

/* In a weighed graph of one input, compares each record with those that are one or two links away,
 * and that it has no edge to. The new edges have no probability yet. */
bool meet_neighbours(struct link_graph *graph);

#endif
