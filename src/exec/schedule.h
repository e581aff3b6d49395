/* Deals a run to its devices. */
#ifndef SSJOIN_EXEC_SCHEDULE_H
#define SSJOIN_EXEC_SCHEDULE_H

#include "exec/unit.h"

/* Has the workers' answer reduce every unit. The first worker, which should have the best device,
 * runs on this thread. If the run needs the records' sizes, it leaves them in `measures`. False if
 * the answer's monitor then has an error. */
bool schedule_run(struct worker *workers, u32 count, struct measures *measures);

#endif
