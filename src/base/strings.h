/* Makes a column of strings in two parallel passes: one measures them, and the next writes them. */
#ifndef SSJOIN_BASE_STRINGS_H
#define SSJOIN_BASE_STRINGS_H

#include "base/chunks.h"
#include "base/span.h"
#include "base/store.h"

/* Returns the length of a row's string, and writes it unless `out` is NULL. */
typedef size_t string_fn(const void *context, u64 row, char *out);

static inline size_t put_string(struct span string, char *out)
{
    if (out && string.size)
        memcpy(out, string.bytes, string.size);
    return string.size;
}

/* How a pass over mapped memory lets its pages go. A pass that has a `trim` takes one thread. */
struct paging {
    void (*trim)(const void *user); /* may be NULL */
    const void *user;
    u64 stride;        /* bytes between two trims */
    bool is_scattered; /* the rows are read at random */
};

/* For each step of such a pass. `since_trim` starts at 0. */
static inline void paging_step(const struct paging *paging, u64 *since_trim, u64 bytes)
{
    *since_trim += bytes + (paging->is_scattered ? STORE_FAULT : 2 * sizeof(u64));
    if (paging->trim && *since_trim >= paging->stride) {
        *since_trim = 0;
        paging->trim(paging->user);
    }
}

/* Set the first members, and zero the rest. */
struct string_maker {
    string_fn *make;
    const void *context;
    struct paging paging;

    struct chunks chunks;
    u64 length; /* once they are measured; else 0 */
    u64 *offsets;
    char *bytes;
};

/* Returns the bytes of `count` strings. `pool` may be NULL. */
u64 strings_measure(struct string_maker *maker, struct pool *pool, u64 count);

/* Then writes them, and one more offset than there are strings. */
void strings_write(struct string_maker *maker, u64 *offsets, char *bytes);

/* Both, unless they are measured, into an area whose content is lost, or if that is NULL into a new
 * array of the store. The offsets are NULL after a failure. */
ssjoin_column strings_make(struct string_maker maker, struct pool *pool, u64 count,
                           struct store *store, struct area *area, ssjoin_error *error);

#endif
