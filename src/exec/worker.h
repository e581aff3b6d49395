/* A unit is as much of a run as a device takes at once: some records joined with themselves, or
 * with others. */
#ifndef SSJOIN_EXEC_WORKER_H
#define SSJOIN_EXEC_WORKER_H

#include "answer/answer.h"

struct unit {
    struct records sides[2]; /* the second is empty if the first is joined with itself */
    double share;            /* of the run's progress */
    bool whole;              /* the run has no other */
};

static inline bool is_cross(const struct unit *unit)
{
    return unit->sides[1].count > 0;
}

static inline u32 unit_records(const struct unit *unit)
{
    return unit->sides[0].count + unit->sides[1].count;
}

static inline u32 unit_record(const struct unit *unit, u32 i)
{
    u32 split = unit->sides[0].count;
    return i < split ? record_at(unit->sides[0], i) : record_at(unit->sides[1], i - split);
}

/* A device at work on a run. */
struct worker {
    struct device *device;
    struct answer *answer;
    struct vocabulary *vocabulary; /* that gives its units their weights; NULL if they need none */
    u64 kept;                      /* bytes that an index has on the device */
    u64 budget;
    struct tally tally;
};

/* Workers with one answer, the best first. */
struct team {
    struct worker *workers;
    u32 count;
};

/* What the options leave the worker's units. */
static inline u64 worker_budget(const struct worker *worker, const ssjoin_options *options)
{
    return memory_budget(&worker->device->limits, options->max_device_memory) - worker->kept;
}

#endif
