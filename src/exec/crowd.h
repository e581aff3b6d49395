/* A *crowd* of near-copies is one component, however large. Answers that need no pairs within a
 * group can still take it in linear time. */
#ifndef SSJOIN_EXEC_CROWD_H
#define SSJOIN_EXEC_CROWD_H

#include "exec/parts.h"

/* For a piece that is several times the worker's `most` bytes: *seeds* it, by joining overlapping
 * stretches with themselves. If one group then has much of it, queues the piece's other pairs and
 * returns true. Called and returns with the monitor's lock held, and leaves failures there. */
bool set_crowd_aside(struct piece_queue *queue, const struct piece *piece, struct worker *worker,
                     u64 most);

#endif
