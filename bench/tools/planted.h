/* The pairs that the generator planted, ticked off as a join finds them. Their lines are made again
 * to score them, so the text need not be kept. */
#ifndef BENCH_PLANTED_H
#define BENCH_PLANTED_H

#include "pairs.h"
#include "recipe.h"
#include "similarity.h"

typedef struct planted_pairs planted_pairs;

typedef struct planted_tally {
    uint64_t planted;
    uint64_t expected; /* of those, at or above the threshold */
    uint64_t missing;  /* expected, and not found */
    uint64_t wrong;    /* found though below the threshold, found twice, or with another score */
} planted_tally;

planted_pairs *planted_new(recipe text, fraction threshold);

/* Pairs that were not planted are passed over. */
void planted_tick(planted_pairs *planted, const pair *found);

/* Frees `planted`, and names a missing pair on standard error. */
planted_tally planted_finish(planted_pairs *planted);

#endif
