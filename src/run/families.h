/* Finds the families of a run that is many units, by one pass over its records. Only a family's
 * records need then be joined with each other, so the run takes linear time. */
#ifndef SSJOIN_RUN_FAMILIES_H
#define SSJOIN_RUN_FAMILIES_H

#include "run/worker.h"

#define FAMILY_SHARE 0.7 /* of the run's progress */

/* Each record's family, in the answer's store, or NULL if the run does better without. With them,
 * the worker has sizes, which are 0 for the records that can match nothing. Leaves failures in the
 * monitor. */
u32 *find_families(struct worker *worker);

#endif
