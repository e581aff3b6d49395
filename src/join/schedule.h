/* Runs a job on its devices. */
#ifndef SSJOIN_JOIN_SCHEDULE_H
#define SSJOIN_JOIN_SCHEDULE_H

#include "join/job.h"

/* The progress at which the join is over and the sink starts on its answer. */
#define JOINED_PROGRESS 0.95

/* Gives all of the job's matches to its sink. The first worker, which should have the best device,
 * runs on this thread. False if the job then has an error. */
bool schedule_job(struct job *job, struct worker *workers, u32 count);

#endif
