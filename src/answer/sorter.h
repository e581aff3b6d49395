/* Merges runs of rows that devices have sorted. Beyond the store's budget, they lie in a file. */
#ifndef SSJOIN_ANSWER_SORTER_H
#define SSJOIN_ANSWER_SORTER_H

#include "answer/answer.h"

/* Set the first two members, and zero the rest. */
struct sorter {
    struct answer *answer;
    enum row_order order;
    struct area rows;
    struct area ends; /* of the runs, in limbs */
};

/* Downloads a run, under the monitor's lock. Leaves failures in the device. */
void sorter_add(struct sorter *sorter, struct device *device, struct buffer *rows, u32 count);

/* Gives the consumer all rows in order, until the run fails, and empties the sorter. */
void sorter_drain(struct sorter *sorter, struct consumer consumer);

void sorter_clear(struct sorter *sorter);

#endif
