/* A unit is as much of a run as a device takes at once: some records joined with themselves, or
 * with others. */
#ifndef SSJOIN_EXEC_WORKER_H
#define SSJOIN_EXEC_WORKER_H

#include "answer/answer.h"
#include "partition/connect.h"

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
    u32 *sizes;          /* each record's set size, once measured */
    u8 *signatures;      /* where unit_sketch writes */
    struct spool *spool; /* that units make or connect, whose room they leave it */
    struct connecting *connecting;
    struct vocabulary *vocabulary; /* the run's, unless it needs none */
    bool has_frequencies;          /* so the vocabulary is complete */
    u64 kept;                      /* bytes that an index has on the device */
    u64 budget;
    struct tally tally;
    bool delivered; /* as in struct join, of the last unit */
};

/* What the options leave the worker's units. */
static inline u64 worker_budget(const struct worker *worker, const ssjoin_options *options)
{
    return memory_budget(&worker->device->limits, options->max_device_memory) - worker->kept;
}

#endif
