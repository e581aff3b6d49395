/* Host memory for large arrays, and the temporary files that take over beyond a budget.
 *
 * An *area* is an array of bytes in a store. Areas stay in memory while they fit the store's budget
 * together. Any other is *paged*: it is a mapped file, whose pages the system may take back and
 * store_trim drops. Code that walks over much of an area calls that about once a STORE_STRIDE. */
#ifndef SSJOIN_BASE_STORE_H
#define SSJOIN_BASE_STORE_H

#include <stdatomic.h>

#include "base/pool.h"
#include "base/temp_file.h"
#include "base/util.h"

#define STORE_STRIDE MIB
#define STORE_FAULT (64 * KIB) /* what one read of a mapped file may bring in */
#define STORE_HUGE_PAGE (2 * MIB)

/* Grows a malloc'ed array, given the address of its pointer, to hold `count` elements. */
bool array_reserve(void *pointer, size_t *capacity, size_t count, size_t size);

/* Set the first members, and zero the rest. Only store_trim may run on several threads. */
struct store {
    u64 budget;
    const char *directory;
    u64 window;      /* how much of the paged areas store_trim leaves resident */
    bool is_lenient; /* leaves all, for the system to take back when it needs them */

    u64 held; /* bytes that the areas keep in memory */
    struct area *paged;
    _Atomic u64 file_pages; /* resident bytes of mapped files after they were last dropped */
    struct stored_array *arrays;
};

static inline bool store_trims(const struct store *store)
{
    return store->paged && !store->is_lenient;
}

/* Drops the pages of paged areas if they take more than the window. That takes longer than reading
 * them did, so a pool may help. */
void store_trim_with(struct store *store, struct pool *pool);

static inline void store_trim(struct store *store)
{
    store_trim_with(store, NULL);
}

/* For walks in small steps: adds `size` to a count, and trims when that has grown large. */
static inline void store_walked(struct store *store, size_t *since_trim, size_t size)
{
    *since_trim += size;
    if (*since_trim >= max64(STORE_STRIDE, store->window / 8)) {
        *since_trim = 0;
        store_trim(store);
    }
}

/* The most memory that the areas take from now on, if none grows and walks over them trim. */
u64 store_footprint(const struct store *store);

/* ---- Arrays of a fixed size, which the store owns ---- */

/* Zeroed and aligned to 64 bytes, or NULL on failure. */
void *store_allocate(struct store *store, u64 count, size_t size, ssjoin_error *error);
void store_release(struct store *store, void *array);

/* Releases all of these arrays. */
void store_clear(struct store *store);

/* ---- Areas, which grow. One starts zeroed, must not be moved, and is freed by its owner. ---- */

enum area_kind {
    AREA_HEAP,
    AREA_PAGES,     /* from pages_allocate */
    AREA_TEMPORARY, /* a mapped file without a name */
    AREA_FILE       /* a user's file, mapped read-only */
};

struct area {
    char *bytes;
    size_t size;
    size_t capacity;
    enum area_kind kind;
    int file; /* AREA_TEMPORARY: open while the area may grow, else -1 */
    bool paged;
    struct area *next_paged;
};

/* Maps `size` bytes of a file into an empty area. False, with no error, if it cannot. */
bool area_map(struct store *store, struct area *area, int file, size_t size);

/* Raises the capacity to at least `capacity`. Only the first `size` bytes are kept, and `bytes` may
 * move. */
bool area_grow(struct store *store, struct area *area, size_t capacity, ssjoin_error *error);

bool area_append(struct store *store, struct area *area, const void *bytes, size_t size,
                 ssjoin_error *error);

/* Gives spare capacity back to the budget. `bytes` may move. */
void area_fit(struct store *store, struct area *area);

/* Takes its pages out of memory. Only a mapped file keeps its content. */
void area_drop(const struct area *area, struct pool *pool);

void area_free(struct store *store, struct area *area);

/* Makes room for `more` bytes after the present ones. */
static inline bool area_reserve(struct store *store, struct area *area, size_t more,
                                ssjoin_error *error)
{
    return area->capacity - area->size >= more || area_grow(store, area, area->size + more, error);
}

static inline u64 *area_numbers(const struct area *area)
{
    return (u64 *)(void *)area->bytes;
}

static inline bool area_push(struct store *store, struct area *area, u64 number,
                             ssjoin_error *error)
{
    if (!area_reserve(store, area, sizeof number, error))
        return false;
    area_numbers(area)[area->size / sizeof number] = number;
    area->size += sizeof number;
    return true;
}

#endif
