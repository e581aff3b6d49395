/* Merges sorted runs of matches. Beyond its budget, it keeps them in a temporary file. */
#ifndef SSJOIN_SINKS_SORTER_H
#define SSJOIN_SINKS_SORTER_H

#include "sinks/sink.h"

enum match_order {
    BY_RECORDS,   /* left, then right */
    BY_SIMILARITY /* falling, then as BY_RECORDS */
};

struct sorter {
    struct job *job;
    enum match_order order;
    struct run *runs; /* those in the file come first */
    size_t count;
    size_t capacity;
    size_t in_file;
    u64 held; /* bytes in memory */
    int file;
    u64 file_size;
};

struct sorter sorter_start(struct job *job, enum match_order order);
void sorter_release(struct sorter *sorter);

/* Negative if x comes before y. */
int sorter_compare(const struct sorter *sorter, const struct match *x, const struct match *y);

/* Takes the rows. BY_RECORDS needs them in order; BY_SIMILARITY sorts them. */
void sorter_add(struct sorter *sorter, struct matches *matches);

/* Gives `consume` all rows in order, some at a time, until the job fails. */
typedef void consume_fn(void *context, const struct match *rows, size_t count);
void sorter_drain(struct sorter *sorter, consume_fn *consume, void *context);

#endif
