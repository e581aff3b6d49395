/* Expands a unit's matches into rows, and sorts them on the device; see kernels/answer/rows.cl.
 *
 * Rows AS_FOUND go straight to the consumer, and so do sorted ones if the device held them all.
 * Otherwise they go to the sorter, which the answer drains. */
#ifndef SSJOIN_ANSWER_COLLECTOR_H
#define SSJOIN_ANSWER_COLLECTOR_H

#include "answer/sorter.h"

/* Writes the rows that each of `count` matches from `first` is worth, or each way round. */
typedef void count_fn(void *user, struct matches matches, u32 first, u32 count,
                      struct buffer *counts);

/* Makes final rows of the sorted ones that the collector holds, for collector_hand_on. */
typedef void unfold_fn(void *user, bool last);

/* Set the first members, and zero the rest. */
struct collector {
    struct join *join;
    struct sorter *sorter; /* has the order */
    struct consumer consumer;
    struct expansion expansion;
    u32 best;          /* if not 0, only so many of each left's rows are wanted */
    count_fn *count;   /* NULL: all rows of the expansion */
    unfold_fn *unfold; /* NULL: they are final */
    void *user;
    bool repeatable; /* a row that is handed on twice does no harm */
    bool sparse;     /* few of the overlaps are not 0 */

    u64 total; /* rows so far */
    struct buffer *rows;
    u32 held;
    u32 capacity;
    u32 most;
};

void collector_add(struct collector *collector, struct matches matches);

/* A take_fn that does just that. */
bool collector_take(void *collector, struct matches matches);

/* Passes sorted rows to the consumer or the sorter. With `last`, any later ones follow in order. */
void collector_hand_on(struct collector *collector, struct buffer *rows, u32 count, bool last);

/* Hands on what it holds. After either of these, it is empty and can be used again. */
void collector_finish(struct collector *collector);
void collector_discard(struct collector *collector);

#endif
