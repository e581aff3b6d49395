/* Host memory for large arrays, and the temporary files that take over beyond a budget. */
#ifndef SSJOIN_BASE_STORE_H
#define SSJOIN_BASE_STORE_H

#include "base/error.h"
#include "base/util.h"

/* Zeroed memory that costs nothing until touched, in huge pages if it is large. NULL on failure. */
void *pages_allocate(size_t size);
void pages_free(void *pages, size_t size);

/* Grows a malloc'ed array, given the address of its pointer, to hold `count` elements. */
bool array_reserve(void *pointer, size_t *capacity, size_t count, size_t size);

/* Opens a file that has no name, so that nothing is left behind. Returns -1 on failure. */
int temp_file_open(const char *directory, ssjoin_error *error);

/* Records that a temporary file failed with `number` (an errno), and returns false. */
bool temp_file_failed(const char *directory, int number, ssjoin_error *error);

/* Arrays that live as long as a join. Beyond `budget` bytes they are mapped from temporary files,
 * which the system can page out. */
struct store {
    u64 budget;
    const char *directory;
    struct stored_array *arrays;
};

/* Zeroed, or NULL on failure. */
void *store_allocate(struct store *store, u64 count, size_t size, ssjoin_error *error);
void store_release(struct store *store, void *array);
void store_clear(struct store *store);

#endif
