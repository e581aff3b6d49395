/* A *crowd* is a cluster with many more records than a record has edges. It makes its own values
 * look common, and each record finds only its nearest, so it would fall apart. So its most typical
 * record becomes the original of all that are linked to that, its *variants*, and they are counted
 * and searched as one. */
#ifndef SSJOIN_LINK_CROWDS_H
#define SSJOIN_LINK_CROWDS_H

#include "link/weigh.h"

/* Of a weighed graph of one input, by links that reach `cut` and the default cut. True if it has
 * made variants, so that the graph must be searched again. Else it leaves the graph weighed. */
bool gather_crowds(struct link_graph *graph, const struct link_constants *constants, u32 cut);

#endif
