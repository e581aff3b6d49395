/* Deals a run to its devices. */
#ifndef SSJOIN_EXEC_SCHEDULE_H
#define SSJOIN_EXEC_SCHEDULE_H

#include "exec/unit.h"

/* Has the workers' answer reduce every unit. The first worker, which should have the best device,
 * runs on this thread. False if the answer's monitor then has an error. */
bool schedule_run(struct worker *workers, u32 count);

#endif
