/* Carries a search's matches to its answer. It cuts the search into launches that stay short, and
 * whose survivors fit its array. */
#ifndef SSJOIN_SEARCH_BATCHER_H
#define SSJOIN_SEARCH_BATCHER_H

#include "search/terms.h"

#define MAX_STEPS (1U << 30)

struct batcher {
    const struct search *search;
    struct buffer *counters; /* COUNT_WORDS words */
    struct matches matches;  /* with the count that they have room for */
    bool stopped;            /* by the answer */
    /* To tell a slow search early: when its first steps began, and the progress that all its steps
     * make. A search of several runs sets `to` before the first. */
    double began;
    double from;
    double to;
    bool judged;
};

struct batcher batcher_start(const struct search *search);

static inline bool batcher_goes_on(const struct batcher *batcher)
{
    return !batcher->stopped && device_ok(batcher->search->device);
}

/* Makes room for at least `least` matches, and returns how much there is. */
u32 batcher_reserve(struct batcher *batcher, u64 wanted, u32 least, bool with_dots);

/* Gives the first `count` to the answer. */
void batcher_deliver(struct batcher *batcher, u32 count);

/* Work in steps, of which any run is a fair sample, and none alone fills the array. */
struct batch_plan {
    u32 steps;
    double ms; /* expected of all, and likewise */
    double survivors;
    /* Adds to COUNT_SURVIVORS, and sets COUNT_OVERFLOW if they do not fit. */
    void (*launch)(void *context, u32 first_step, u32 last_step);
    /* Turns that many into matches. */
    void (*verify)(void *context, u32 count);
    void *context;
    u32 least; /* steps that take hardly longer than one, since they run side by side */
};

/* The steps of the first launch, and of the one after a launch of `steps`, for an array of
 * `capacity` survivors. */
u64 batch_first_steps(const struct batch_plan *plan, u32 capacity);
u64 batch_next_steps(const struct batch_plan *plan, u32 capacity, u64 steps, double ms,
                     u32 survivors);

/* The minutes of a join whose share `done` took `ms`, or 0 unless those are more than one. */
u32 slow_join_minutes(double ms, double done);

/* What would make a search much faster, given the milliseconds of its two steps so far. */
const char *slow_search_advice(const struct search *search, double filter_ms, double verify_ms);

/* Takes the device's progress from `from` to `to`. */
void batcher_run(struct batcher *batcher, struct batch_plan plan, double from, double to);

/* For taking `count` things in the order i * stride mod count. */
u32 scattering_stride(u32 count);

/* Frees it, and returns the pairs of records that were verified. */
u64 batcher_finish(struct batcher *batcher);

#endif
