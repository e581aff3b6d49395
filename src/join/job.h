/* One run of a join: what was asked, and the state that its devices share.
 *
 * Records are numbered through both inputs, the left first. */
#ifndef SSJOIN_JOIN_JOB_H
#define SSJOIN_JOIN_JOB_H

#include <pthread.h>

#include "base/store.h"
#include "device/device.h"

struct sink;

struct job {
    /* Checked, with all defaults filled in. */
    ssjoin_options options;
    struct rule rule;
    struct grammar grammar;
    ssjoin_input inputs[2]; /* the second is empty in a self-join */
    bool two_inputs;
    u32 records;

    struct store store;
    struct sink *sink;
    u32 *keys;  /* each record's block, or NONE; NULL without blocking */
    u32 *sizes; /* each record's set size, once measured */
    u64 empty_keys;

    /* Guards what follows, the sink and the user's callbacks. */
    pthread_mutex_t lock;
    ssjoin_error error;
    double progress;
    double progress_shown;
};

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

struct plan {
    bool dense;
    bool tensor;
    u32 words;        /* in a signature */
    double ms;        /* expected */
    double survivors; /* expected */
};

struct tally {
    double phase_ms[PHASE_COUNT];
    u64 units;
    u64 retries; /* of units and launches that did not fit */
    u64 pairs;
    u64 sets;
    u64 entries;
    u64 tests;
    u64 survivors;
    u64 peak_bytes;
    double longest_launch_ms; /* of filter and verify together */
    struct plan plan;         /* of the unit with most work */
};

/* A device at work on a job. */
struct worker {
    struct job *job;
    struct device *device;
    u64 budget;
    struct tally tally;
    enum phase phase;
    double phase_start;
    double unit_share; /* of the job's progress */
    double unit_done;
    bool delivered; /* the unit has given matches to the sink, so it cannot start again */
};

/* Records ids[first], ..., or with no ids, the records from `first`. All of one input. */
struct records {
    const u32 *ids;
    u32 first;
    u32 count;
};

static inline u32 record_at(struct records records, u32 i)
{
    return records.ids ? records.ids[records.first + i] : records.first + i;
}

/* One side joined with itself, or two sides with each other. */
struct unit {
    struct records sides[2];
    double share; /* of the whole job */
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

static inline u32 left_records(const struct job *job)
{
    return (u32)job->inputs[0].count;
}

struct span {
    const u8 *bytes;
    u64 length;
};

static inline struct span column_span(const ssjoin_column *column, u64 row)
{
    u64 length = column->offsets[row + 1] - column->offsets[row] - column->gap;
    return (struct span){(const u8 *)(length ? column->bytes + column->offsets[row] : ""), length};
}

static inline const ssjoin_input *input_of(const struct job *job, u32 record)
{
    return &job->inputs[record >= left_records(job)];
}

static inline u32 row_of(const struct job *job, u32 record)
{
    return record >= left_records(job) ? record - left_records(job) : record;
}

static inline struct span record_text(const struct job *job, u32 record)
{
    return column_span(&input_of(job, record)->text, row_of(job, record));
}

/* Tells a mapped input that its pages may go. */
void job_trim(const struct job *job);

/* Records SSJOIN_ERROR_INPUT for `record`, and returns false. */
bool record_error(const struct job *job, u32 record, ssjoin_error *error, const char *what);

/* Adds to the progress and tells the user, with the lock held. False once the job has failed. */
bool job_advance(struct job *job, enum phase phase, double progress);

/* Waits for the device, charges the time to the current phase, and starts another. */
void worker_enter(struct worker *worker, enum phase phase);

/* Reports that the unit is `done` (0 to 1). Fails the device if the job has failed. */
void worker_progress(struct worker *worker, double done);

#endif
