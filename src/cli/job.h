/* One join, from the request to the committed output. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "driver.h"
#include "summary.h"

struct job {
    struct io io;
    struct request request;
    struct driver driver;
    struct input inputs[2];
    struct outfile output;
    struct answer answer;
    struct timings timings;
    double join_start; /* from now_ms, like next_tick */
    double next_tick;
};

/* Needs `io` and `request`, and the rest zeroed. Leaves no unfinished output behind. */
bool job_run(struct job *job);

void job_free(struct job *job);

#endif
