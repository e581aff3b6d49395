/* Arrays of bytes that can outgrow memory.
 *
 * Areas stay in memory while they fit a quarter of the budget together. Any other is *paged*: it
 * is a mapped file, whose pages area_trim drops. Code that walks over much of an area calls that
 * about once a MiB. An area starts zeroed, and must not be moved. */
#ifndef IO_AREA_H
#define IO_AREA_H

#include "io.h"

/* How much to read or write between two calls of area_trim. */
#define AREA_STRIDE IO_MIB

enum area_kind {
    AREA_HEAP,
    AREA_ANONYMOUS, /* mapped memory, which grows without a copy and has huge pages */
    AREA_TEMPORARY, /* a mapped file without a name */
    AREA_FILE       /* a user's file, mapped read-only */
};

struct area {
    char *bytes;
    size_t size;
    size_t capacity;
    enum area_kind kind;
    int fd; /* AREA_TEMPORARY */
    bool paged;
    struct area *next_paged;
};

/* Maps `size` bytes of a file into an empty area. False, with no message, if it cannot. */
bool area_map(struct io *io, struct area *area, int fd, size_t size);

/* Raises the capacity to at least `capacity`. New bytes are undefined, and `bytes` may move. */
bool area_grow(struct io *io, struct area *area, size_t capacity);

bool area_append(struct io *io, struct area *area, const void *bytes, size_t size);

/* Gives spare capacity back to the budget. `bytes` may move. */
void area_fit(struct io *io, struct area *area);

void area_free(struct io *io, struct area *area);

/* Drops the pages of paged areas if they take too much. Any thread may call it. */
void area_trim(struct io *io);

/* The most memory that the areas take from now on, if none of them grows. */
uint64_t area_footprint(const struct io *io);

/* How many threads should share a walk over `size` bytes. */
size_t area_walkers(const struct io *io, size_t size);

/* Makes room for `more` bytes after the present ones. */
static inline bool area_reserve(struct io *io, struct area *area, size_t more)
{
    return area->capacity - area->size >= more || area_grow(io, area, area->size + more);
}

/* How much of the paged areas may be resident before it is dropped. */
static inline uint64_t area_window(const struct io *io)
{
    return io->max_memory / 16;
}

/* For walks in small steps: adds `size` to a count, and trims when that has grown large. */
static inline void area_walked(struct io *io, size_t *since_trim, size_t size)
{
    *since_trim += size;
    if (*since_trim >= io_max(AREA_STRIDE, area_window(io) / 8)) {
        *since_trim = 0;
        area_trim(io);
    }
}

static inline uint64_t *area_numbers(const struct area *area)
{
    return (uint64_t *)(void *)area->bytes;
}

static inline bool area_push(struct io *io, struct area *area, uint64_t number)
{
    if (!area_reserve(io, area, sizeof number))
        return false;
    area_numbers(area)[area->size / sizeof number] = number;
    area->size += sizeof number;
    return true;
}

#endif
