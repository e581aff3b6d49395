/* Reads lines of `left<TAB>right`, with or without `<TAB>similarity`, from standard input. */
#ifndef BENCH_PAIRS_H
#define BENCH_PAIRS_H

#include "common.h"

typedef struct listed_pair {
    uint64_t left; /* line numbers from 1; left < right */
    uint64_t right;
    uint64_t millionths; /* the similarity */
    span line;           /* valid during the callback */
} pair;

void read_pairs(void (*on_pair)(void *user, const pair *found), void *user);

#endif
