/* For the public functions that use a context's devices. */
#ifndef SSJOIN_API_CONTEXT_H
#define SSJOIN_API_CONTEXT_H

#include "api/run.h"

struct ssjoin_context {
    struct device **devices; /* the best first */
    u32 count;
    struct messenger messenger;
    struct report report;
    int process;
};

/* Does a job as the context's next run. */
ssjoin_status context_run(ssjoin_context *context, job_fn *job, const void *arguments,
                          ssjoin_error *error);

#endif
