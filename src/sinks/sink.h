/* Sinks turn the matches of all units into an answer. They work under the job's lock, and leave
 * failures in the job's error. */
#ifndef SSJOIN_SINKS_SINK_H
#define SSJOIN_SINKS_SINK_H

#include "join/job.h"
#include "sinks/output.h"

struct matches {
    struct match *rows; /* from pages_allocate; a sink that keeps them sets this to NULL */
    u32 count;
    /* With KEEP_SETS, as in struct collection. A row with the same set twice means that the
     * records of that set match each other. */
    const u32 *member_starts;
    const u32 *members;
    u8 *seen; /* by set, for the sink's own use; starts zeroed in each unit */
};

/* The first member of each sink's own struct. */
struct sink {
    struct job *job;
    struct output *output;
    u32 keep;    /* KEEP_*. With KEEP_SETS, memory and time do not grow with a set's copies. */
    bool sorted; /* it takes KEEP_RECORDS rows in runs sorted by left and then right */

    u32 steps; /* for sink_goes_on */

    void (*take)(struct sink *sink, struct matches *matches);
    /* Writes the rows. `summary` has the number of pairs, and gets the answer's own figures. */
    void (*finish)(struct sink *sink, ssjoin_summary *summary);
    /* Frees what the sink points to, if anything. The sink itself lives as long as the summary. */
    void (*release)(struct sink *sink);
};

/* The sink for the job's answer, to be released and freed. Use it only if the job has no error. */
struct sink *sink_create(struct job *job, struct output *output);

/* For each kind's constructor: `size` zeroed bytes that start with a copy of `base`. */
void *sink_allocate(const struct sink *base, size_t size);

struct sink *pairs_sink(struct sink base);
struct sink *top_sink(struct sink base);
struct sink *one_to_one_sink(struct sink base);
struct sink *clusters_sink(struct sink base);
struct sink *unmatched_sink(struct sink base);
struct sink *histogram_sink(struct sink base);

/* For each step of a loop that may be long: lets the user cancel it. False if the job has failed.
 */
static inline bool sink_goes_on(struct sink *sink)
{
    return ++sink->steps % (1U << 18) ? sink->job->error.status == SSJOIN_OK
                                      : job_advance(sink->job, PHASE_ANSWER, 0);
}

struct members {
    const u32 *records;
    u32 count;
};

static inline struct members members_of(const struct matches *matches, u32 set)
{
    const u32 *starts = matches->member_starts;
    return (struct members){matches->members + starts[set], starts[set + 1] - starts[set]};
}

#endif
