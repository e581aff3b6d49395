/* A corpus whose steps a test runs one at a time. */
#ifndef TESTS_RIG_H
#define TESTS_RIG_H

#include "corpus/steps.h"
#include "support/trial.h"

struct rig {
    struct device *device;
    struct texts texts;
    char threshold[16];
    ssjoin_options options;
    u64 seed;

    u32 records;
    struct question question;
    struct source source;
    struct corpus_request request; /* for all of the records */
    struct builder builder;
};

/* Starts a builder on the rig's texts and options. */
void rig_start(struct rig *rig);
void rig_stop(struct rig *rig);

/* Runs `check` on random inputs and options, with 1, 2 and around a group's size of records. */
void with_random_rigs(struct device *device, void (*check)(struct rig *rig));

#endif
