/* Where a device's time goes during a run, and how far its work has come. */
#ifndef SSJOIN_DEVICE_METER_H
#define SSJOIN_DEVICE_METER_H

#include "base/monitor.h"
#include "kernels.h"

enum phase {
    PHASE_PARTITION,
    PHASE_UPLOAD,
    PHASE_TOKENIZE,
    PHASE_SETS,
    PHASE_INDEX,
    PHASE_FILTER,
    PHASE_VERIFY,
    PHASE_COLLECT,
    PHASE_ANSWER,
    PHASE_COUNT
};

extern const char *const phase_names[PHASE_COUNT];

struct meter {
    struct monitor *monitor; /* NULL outside a run */
    double share;            /* of the run's progress, for the work at hand */
    double done;             /* of that work, from 0 to 1 */

    enum phase phase;
    double phase_start;
    double phase_ms[PHASE_COUNT];
    double loading_ms; /* of programs, which is in no phase */
    double longest_launch_ms;
    double kernel_ms[KERNEL_COUNT]; /* with the profile override */
};

/* Charges the time so far to the current phase, and starts another. */
void meter_enter(struct meter *meter, enum phase phase);

/* Reports that the work is `done`. Copies the run's error, if it has one, to `error`. */
void meter_report(struct meter *meter, double done, ssjoin_error *error);

#endif
