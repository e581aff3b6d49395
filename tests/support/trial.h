/* Whole joins on test devices, checked against the brute force. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "api/run.h"
#include "support/brute_force.h"

struct trial {
    struct device *devices[2]; /* the second may be NULL */
    struct texts *left;
    struct texts *right; /* may be NULL */
    ssjoin_options options;

    /* Of the last run. */
    struct rows rows;
    u64 pairs; /* by the brute force, after trial_check */
    struct report report;
    ssjoin_error error;
};

bool trial_try(struct trial *trial);

/* Fails the test if the join fails. */
void trial_run(struct trial *trial);

/* Also if its rows or summary differ from the brute force's. */
void trial_check(struct trial *trial);

/* A whole number from the last run's JSON. */
u64 trial_statistic(const struct trial *trial, const char *name);

void trial_free(struct trial *trial);

/* Random tokens, measure, threshold and answer. `threshold` gets its text. */
ssjoin_options random_options(u64 *seed, bool two_inputs, char threshold[16]);

/* Forces a random plan, an odd grid, and at times tiny buffers. */
void vary_device(struct device *device, u64 *seed);

#endif
