/* The pairs that the generator planted, scored from the text and ticked off as a join finds them.
 */
#ifndef BENCH_PLANTED_H
#define BENCH_PLANTED_H

#include "pairs.h"
#include "similarity.h"

typedef struct planted_pairs planted_pairs;

typedef struct planted_tally {
    uint64_t planted;
    uint64_t expected; /* of those, at or above the threshold */
    uint64_t missing;  /* expected, and not found */
    uint64_t wrong;    /* found though below the threshold, found twice, or with another score */
} planted_tally;

planted_pairs *planted_load(const char *text_path, const char *planted_path, fraction threshold);

/* Pairs that were not planted are passed over. */
void planted_tick(planted_pairs *planted, const pair *found);

/* Frees `planted`, and names the first missing pair on standard error. */
planted_tally planted_finish(planted_pairs *planted);

#endif
