/* Finds the components of a run that is many units, by one pass over its records. Only a
 * component's records need then be joined with each other, so the run takes linear time. */
#ifndef SSJOIN_EXEC_COMPONENTS_H
#define SSJOIN_EXEC_COMPONENTS_H

#include "exec/unit.h"

#define COMPONENT_SHARE 0.7 /* of the run's progress */

/* Each record's component, in the answer's store, or NULL if the run does better without. With
 * them, `measures` has sizes, which are 0 for the records that can match nothing. Leaves failures
 * in the monitor. */
u32 *find_components(struct team team, struct measures *measures);

#endif
