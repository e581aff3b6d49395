/* Jaccard similarity under the default tokens (3-grams of the folded text). It checks the library,
 * so it shares no code with it. */
#ifndef BENCH_SIMILARITY_H
#define BENCH_SIMILARITY_H

#include "common.h"

typedef struct ratio {
    uint32_t numerator;
    uint32_t denominator;
} fraction;

/* Scratch space, one for each thread. Start with zeros. */
typedef struct pair_scorer {
    uint32_t *folded; /* the code points of both lines, each between spaces */
    size_t length;
    size_t capacity;
    struct slot *slots;
    size_t slot_capacity;
} scorer;

/* Common tokens over all tokens; 0/1 if there are none. */
fraction jaccard(scorer *scratch, span first, span second);

void scorer_free(scorer *scratch);

#endif
