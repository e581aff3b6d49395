/* Gives a worker a unit that may be too large for it, and finds a size that is not. */
#ifndef SSJOIN_EXEC_ATTEMPT_H
#define SSJOIN_EXEC_ATTEMPT_H

#include "exec/unit.h"

#define MIN_PIECE_BYTES (64 * KIB) /* failures below this are not about the piece's size */
/* Offsets have 32 bits. A unit may need this much, or what a gibibyte of text needs. */
#define LARGE_UNIT_BYTES (16 * GIB)

/* What a unit of the worker may be expected to need. */
u64 most_bytes(const struct worker *worker);

/* What it takes where smaller units cost no more: on a CPU, few enough for its caches to help. */
u64 preferred_bytes(const struct worker *worker);

/* What some records are expected to need, before their sizes are known. */
u64 run_bytes(const struct worker *worker, struct records run);

struct step {
    unit_fn *run;
    void *context;
    const u64 *reserved; /* may be NULL; else the bytes of the budget that it is to leave free */
};

/* Runs a unit without the monitor's lock. */
enum outcome attempt(struct worker *worker, const struct unit *unit, u64 bytes, struct step step);

/* After a unit of `bytes` was TOO_LARGE: lowers *most, the bytes of the worker's units, and if need
 * be its budget. False if both are too low already for size to be the cause. */
bool shrink(struct worker *worker, u64 bytes, u64 *most);

/* Puts the device's error in the monitor, and returns false. */
bool give_up(struct worker *worker, const struct unit *unit);

/* Each of some rising records, once. */
struct pass {
    struct records records;
    struct step step;
    double share;
    u64 most; /* bytes of a unit; 0 is as many as the worker takes */
};

/* False if the monitor then has an error. */
bool run_pass(struct worker *worker, struct pass pass);

/* The same by a team, whose workers may be in the step at the same time. */
bool share_pass(struct team team, struct pass pass);

/* The pass that fills in the sizes, in the answer's store. It leaves no vocabulary to add to. */
bool measure_sizes(struct team team, struct measures *measures, double share);

#endif
