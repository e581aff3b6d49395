/* The pages of a large output on a file system in memory, which are made while the join runs.
 *
 * There, writes to one file take turns, and most of their time goes to getting pages. Once the file
 * has its pages, any number of threads can fill a mapping of it. A disk gains nothing from this. */
#ifndef IO_RESERVATION_H
#define IO_RESERVATION_H

#include "base/util.h"
#include "platform/thread.h"

#include <stdatomic.h>

#define RESERVING_THREADS 4

/* Starts zeroed. */
struct reservation {
    char *bytes; /* NULL if there is none */
    u64 size;
    int file;
    _Atomic u64 begun;
    atomic_bool is_stopped;
    atomic_bool has_failed;
    u32 thread_count;
    struct thread threads[RESERVING_THREADS];
};

/* For an empty file that will have at most `size` bytes. Does nothing where that would not pay, or
 * could leave others short of room. */
void reservation_start(struct reservation *reservation, int file, u64 size);

/* Returns whether the first `size` bytes of the mapping can be written. The file may be longer. */
bool reservation_complete(struct reservation *reservation, u64 size);

/* Ends the mapping, and leaves the file its length. */
void reservation_free(struct reservation *reservation);

#endif
