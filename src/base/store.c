#include "base/store.h"

#include <errno.h>
#include <stdlib.h>

#include "platform/file.h"
#include "platform/memory.h"

#define HEAP_LIMIT (MIB / 4) /* an area this small stays in memory, whatever the budget */
/* Such an array is not worth a mapping, whose end interrupts every core that runs a thread. */
#define SMALL_ARRAY (96 * KIB)
#define CACHE_LINE 64
#define LEAST_WRITTEN (32 * KIB)
#define DROP_BYTES (16 * MIB) /* for a thread at a time */

struct stored_array {
    struct stored_array *next;
    struct area area;
    char room[]; /* for a small one */
};

bool array_reserve(void *pointer, size_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity)
        return true;
    void *array;
    memcpy(&array, pointer, sizeof array);
    size_t larger = 2 * count + 16;
    array = realloc(array, larger * size);
    if (!array)
        return false;
    memcpy(pointer, &array, sizeof array);
    *capacity = larger;
    return true;
}

/* ---- The budget ---- */

static bool fits(const struct store *store, size_t more)
{
    return store->held + more <= store->budget;
}

static void enter(struct store *store, struct area *area, bool paged)
{
    area->paged = paged;
    if (paged) {
        area->next_paged = store->paged;
        store->paged = area;
    } else {
        store->held += area->capacity;
    }
}

static void leave(struct store *store, const struct area *area)
{
    if (area->paged) {
        struct area **link = &store->paged;
        while (*link != area)
            link = &(*link)->next_paged;
        *link = area->next_paged;
    } else {
        store->held -= area->capacity;
    }
}

static void drop_piece(void *context, size_t piece)
{
    const struct area *area = context;
    size_t at = piece * DROP_BYTES;
    pages_drop(area->bytes + at, min64(DROP_BYTES, area->capacity - at));
}

void area_drop(const struct area *area, struct pool *pool)
{
    if (area->kind != AREA_HEAP)
        pool_run(pool, divide_up(area->capacity, DROP_BYTES), drop_piece, (void *)area);
}

void store_trim_with(struct store *store, struct pool *pool)
{
    if (!store_trims(store))
        return;
    u64 before = store->file_pages;
    u64 now = system_resident_file_bytes();
    if (now != SYSTEM_UNKNOWN && now >= before && now - before < store->window)
        return;
    for (struct area *area = store->paged; area; area = area->next_paged) {
        if (pool && now - before >= POOL_MAX_THREADS * DROP_BYTES)
            area_drop(area, pool);
        else
            pages_drop(area->bytes, area->capacity);
    }
    store->file_pages = system_resident_file_bytes();
}

u64 store_footprint(const struct store *store)
{
    /* Pages keep arriving between two trims, hence more than one window. */
    return store->held + (store_trims(store) ? 3 * store->window : 0);
}

/* ---- Areas ---- */

bool area_map(struct store *store, struct area *area, int file, size_t size)
{
    void *bytes = pages_map(file, size, false);
    if (!bytes)
        return false;
    *area = (struct area){.bytes = bytes, .size = size, .capacity = size, .kind = AREA_FILE};
    enter(store, area, !fits(store, size));
    return true;
}

static void release(const struct area *area)
{
    if (area->kind == AREA_HEAP)
        free(area->bytes);
    else
        pages_free(area->bytes, area->capacity);
    if (area->kind == AREA_TEMPORARY && area->file >= 0)
        file_close(area->file);
}

void area_free(struct store *store, struct area *area)
{
    leave(store, area);
    release(area);
    *area = (struct area){0};
}

/* With the blocks taken now, a full disk is an error here and not a SIGBUS later. */
static bool extend_file(const struct store *store, int file, size_t size, size_t new_size,
                        ssjoin_error *error)
{
    return file_extend(file, size, new_size) || temp_file_failed(store->directory, errno, error);
}

/* Gives `target` its capacity in a new temporary file. */
static bool map_temp_file(const struct store *store, struct area *target, ssjoin_error *error)
{
    target->file = temp_file_open(store->directory, error);
    if (target->file < 0)
        return false;
    void *bytes = NULL;
    if (extend_file(store, target->file, 0, target->capacity, error))
        bytes = pages_map(target->file, target->capacity, true);
    if (!bytes) {
        file_close(target->file);
        return error_no_memory(error);
    }
    target->bytes = bytes;
    return true;
}

/* A file takes many bytes faster than its pages do, each of which would fault. */
static bool put(const struct store *store, struct area *area, size_t at, const void *bytes,
                size_t size, ssjoin_error *error)
{
    if (area->kind == AREA_TEMPORARY && size >= LEAST_WRITTEN)
        return file_write_at(area->file, bytes, size, at) ||
               temp_file_failed(store->directory, errno, error);
    if (size > 0)
        memcpy(area->bytes + at, bytes, size);
    return true;
}

/* Moves an area to new, zeroed pages: in memory if they fit the budget, and else in a file. */
static bool move(struct store *store, struct area *area, size_t capacity, ssjoin_error *error)
{
    bool paged = !fits(store, capacity - area->capacity);
    struct area target = {
        .size = area->size, .capacity = capacity, .kind = paged ? AREA_TEMPORARY : AREA_PAGES};
    if (!paged)
        target.bytes = pages_allocate(capacity);
    else if (!map_temp_file(store, &target, error))
        return false;
    if (!target.bytes)
        return error_no_memory(error);
    if (!put(store, &target, 0, area->bytes, area->size, error)) {
        release(&target);
        return false;
    }
    area_free(store, area);
    *area = target;
    enter(store, area, paged);
    return true;
}

/* Changes the capacity, and keeps the kind. */
static bool resize(struct store *store, struct area *area, size_t capacity)
{
    void *bytes = area->kind == AREA_HEAP
                      ? realloc(area->bytes, capacity)
                      : pages_resize(area->bytes, area->capacity, capacity,
                                     area->kind == AREA_TEMPORARY ? area->file : -1);
    if (!bytes)
        return false;
    if (!area->paged)
        store->held = store->held - area->capacity + capacity;
    area->bytes = bytes;
    area->capacity = capacity;
    return true;
}

bool area_grow(struct store *store, struct area *area, size_t capacity, ssjoin_error *error)
{
    /* A file grows where it is, and takes all its room on the disk at once. */
    size_t spare = area->capacity / (area->kind == AREA_TEMPORARY ? 8 : 2);
    capacity = max64(capacity, area->capacity + spare + 64);
    if (area->kind == AREA_HEAP && capacity <= HEAP_LIMIT)
        return resize(store, area, capacity) || error_no_memory(error);
    capacity = round_up(capacity, STORE_HUGE_PAGE);
    if (area->kind == AREA_TEMPORARY) {
        if (!extend_file(store, area->file, area->capacity, capacity, error))
            return false;
    } else if (area->kind == AREA_HEAP || !fits(store, capacity - area->capacity)) {
        return move(store, area, capacity, error);
    }
    return resize(store, area, capacity) || error_no_memory(error);
}

bool area_append(struct store *store, struct area *area, const void *bytes, size_t size,
                 ssjoin_error *error)
{
    if (!area_reserve(store, area, size, error) ||
        !put(store, area, area->size, bytes, size, error))
        return false;
    area->size += size;
    return true;
}

void area_fit(struct store *store, struct area *area)
{
    size_t capacity = area->kind == AREA_HEAP ? area->size : round_up(area->size, STORE_HUGE_PAGE);
    if (capacity > 0 && capacity < area->capacity && !area->paged)
        (void)resize(store, area, capacity); /* an area that cannot shrink is still good */
}

/* ---- Arrays of a fixed size ---- */

void *store_allocate(struct store *store, u64 count, size_t size, ssjoin_error *error)
{
    u64 bytes = max64(count * size, 1);
    bool is_small = bytes <= SMALL_ARRAY && fits(store, bytes);
    struct stored_array *array = calloc(1, sizeof *array + (is_small ? CACHE_LINE + bytes : 0));
    if (array && is_small) {
        array->area.bytes = array->room + -(uintptr_t)array->room % CACHE_LINE;
        array->area.capacity = bytes;
        enter(store, &array->area, false);
    } else if (!array || !move(store, &array->area, bytes, error)) {
        free(array);
        error_no_memory(error);
        return NULL;
    }
    if (array->area.kind == AREA_TEMPORARY) {
        file_close(array->area.file);
        array->area.file = -1;
    }
    array->next = store->arrays;
    store->arrays = array;
    return array->area.bytes;
}

void store_release(struct store *store, void *array)
{
    for (struct stored_array **link = &store->arrays; *link; link = &(*link)->next) {
        struct stored_array *found = *link;
        if (found->area.bytes != array)
            continue;
        *link = found->next;
        leave(store, &found->area);
        if (found->area.kind != AREA_HEAP)
            release(&found->area);
        free(found);
        return;
    }
}

void store_clear(struct store *store)
{
    while (store->arrays)
        store_release(store, store->arrays->area.bytes);
}
