/* Finds a link's edges. Those of two inputs come from one search. In one input, a record's links
 * show where else to look, and crowds are gathered and searched again. */
#ifndef SSJOIN_LINK_ROUNDS_H
#define SSJOIN_LINK_ROUNDS_H

#include "link/weigh.h"

/* Leaves the edges of one input weighed. No variant is less likely than `cut`. Only the first round
 * counts as progress: a second sets the task's share to 0. */
bool find_edges(struct link_task *task, const struct link_constants *constants, u32 cut,
                struct link_graph *graph);

#endif
