/* A unit whose phases a test runs one at a time. */
#ifndef TESTS_RIG_H
#define TESTS_RIG_H

#include "join/phases.h"
#include "support/trial.h"

struct rig {
    struct device *device;
    struct corpus corpus;
    u32 records;
    u32 second_side; /* its first record */
    char threshold[16];
    ssjoin_options options;
    struct job job;
    struct worker worker;
    struct unit unit;
    struct pipeline p;
    u64 seed;
};

/* Starts the pipeline on the rig's corpus, side and options. */
void rig_start(struct rig *rig);
void rig_stop(struct rig *rig);

/* Runs `check` on random inputs and options, with 1, 2 and around a group's size of records. */
void with_random_rigs(struct device *device, void (*check)(struct rig *rig));

#endif
