/* Pages straight from the system, and mapped files. A function that fails sets errno. */
#ifndef SSJOIN_PLATFORM_MEMORY_H
#define SSJOIN_PLATFORM_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SYSTEM_UNKNOWN UINT64_MAX

/* The machine's memory in bytes. */
uint64_t system_memory(void);

/* Where control groups are, and the file that lists those of this process. NULL without them. */
extern const char *const system_control_groups;
extern const char *const system_own_control_groups;

/* The resident bytes of all mapped files, or SYSTEM_UNKNOWN. */
uint64_t system_resident_file_bytes(void);

/* Zeroed memory that costs nothing until touched, in huge pages if it is large. NULL on failure. */
void *pages_allocate(size_t size);

/* The first bytes of a file, which may then be closed. NULL on failure. */
void *pages_map(int file, size_t size, bool writable);

/* Resizes the pages of pages_allocate, or with `file` not -1 a writable mapping of that. Both sizes
 * are whole pages. Returns their new place, or NULL and leaves them as they were. */
void *pages_resize(void *pages, size_t size, size_t new_size, int file);

/* Takes the pages of a mapped file out of this process's memory. Their content stays. */
void pages_drop(void *pages, size_t size);

/* Of either kind. `pages` may be NULL. */
void pages_free(void *pages, size_t size);

#endif
