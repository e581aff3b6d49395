/* The greedy matching: pairs by falling similarity, each kept if both its records are free.
 *
 * A match of two sets stands for all pairs of their records, and comes as the first of them. When
 * that pair is over, the match waits as its next pair of free records. So 100,000 equal lines are
 * one match, not five billion. All that wait have one score, and so go by their records alone. */
#ifndef SSJOIN_ANSWER_GREEDY_H
#define SSJOIN_ANSWER_GREEDY_H

#include "answer/answer.h"

struct children {
    u32 first;
    u32 second;
};

struct greedy {
    struct answer *answer;
    u8 *taken;          /* by record */
    u32 *next_copy;     /* by record: a later one with its set and none free between; or 0 */
    struct row *chosen; /* by left record; a right record of 0 is none */
    u32 *waiting;       /* by left record: a heap of the matches that wait there, or 0 */
    u32 *lefts;         /* a heap of the records that have one */
    size_t left_count;
    /* The heaps' nodes, from 1. A row's left record is that of its heap. */
    struct row *rows;
    struct children *children;
    size_t row_capacity;
    size_t children_capacity;
    u32 nodes;
    u32 unused; /* a list of nodes, by their first children */
    u32 steps;
};

void greedy_start(struct greedy *greedy, struct answer *answer);
void greedy_free(struct greedy *greedy);

/* Notes which records of a unit have the same set, before any of its matches come. */
void greedy_link_copies(struct greedy *greedy, const struct host_set_table *set_table);

/* Takes rows BY_SCORE. */
struct consumer greedy_consumer(struct greedy *greedy);

/* Ends a series of rows. A later series must score lower. */
void greedy_settle(struct greedy *greedy);

#endif
