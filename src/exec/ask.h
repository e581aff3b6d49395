/* One question, from its searches to its last row. */
#ifndef SSJOIN_EXEC_ASK_H
#define SSJOIN_EXEC_ASK_H

#include "exec/worker.h"

/* Writes the answer to `base`'s output, and its counts to the summary. A weighted question adds its
 * tokens to `vocabulary`, unless it has its frequencies there already. The workers may be asked
 * again, and their tallies then add up. Leaves failures in the monitor. */
bool ask(struct worker *workers, u32 count, struct answer base, struct vocabulary *vocabulary,
         ssjoin_summary *summary);

/* One of several questions that `base`'s answer is made from. */
struct run_stage {
    const struct question *question; /* whose own callback gets its rows */
    const struct source *source;
    double until; /* the run's progress at its end, unless that is further already */
};

bool ask_stage(struct worker *workers, u32 count, struct answer base, struct run_stage stage,
               struct vocabulary *vocabulary, ssjoin_summary *summary);

#endif
