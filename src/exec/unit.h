/* What a worker can do with a unit. */
#ifndef SSJOIN_EXEC_UNIT_H
#define SSJOIN_EXEC_UNIT_H

#include "exec/worker.h"

/* Each runs a unit and then frees its buffers. False if the device then has an error. */
typedef bool unit_fn(struct worker *worker, const struct unit *unit);
unit_fn unit_join;
unit_fn unit_measure; /* fills the worker's sizes, and its vocabulary unless that is complete */
unit_fn unit_sketch;  /* fills its sizes and signatures */
unit_fn unit_export;  /* SSJOIN_ANSWER_SETS */

/* How each ends. */
bool unit_finish(struct worker *worker);

#endif
