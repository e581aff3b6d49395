/* Every call that is particular to an operating system. The Meson option `system` chooses between
 * system_linux.c and system_posix.c. A function that fails sets errno. */
#ifndef SSJOIN_BASE_SYSTEM_H
#define SSJOIN_BASE_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

#define SYSTEM_UNKNOWN UINT64_MAX

/* ---- Processors ---- */

/* How many threads this process can run at once; at least 1. */
unsigned system_cores(void);

/* ---- Memory ---- */

/* The machine's memory in bytes. */
uint64_t system_memory(void);

/* Where control groups are, and the file that lists those of this process. NULL without them. */
extern const char *const system_control_groups;
extern const char *const system_own_control_groups;

/* Zeroed pages that belong to no file, and are huge if there are many. NULL on failure. */
void *system_map(size_t size);

/* Resizes the pages of system_map, or with `file` not -1 a writable mapping of that. Both sizes are
 * whole pages. Returns their new place, or NULL and leaves them as they were. */
void *system_remap(void *pages, size_t size, size_t new_size, int file);

/* Takes the pages of a mapped file out of this process's memory. Their content stays. */
void system_drop_pages(void *pages, size_t size);

/* The resident bytes of all mapped files, or SYSTEM_UNKNOWN. */
uint64_t system_resident_file_bytes(void);

/* ---- Files ---- */

/* Makes a file in `folder` that has no name, to read and write. -1 where that cannot be done. */
int system_open_unnamed(const char *folder, mode_t mode);

/* Gives such a file a name that is not taken. Returns 0, or -1. */
int system_link_unnamed(int file, const char *name);

/* Lengthens a file from `size` to `new_size` with zeros that have their blocks on the disk. */
bool system_extend_file(int file, size_t size, size_t new_size);

/* Whether the names in `folder` stand for open descriptors, as those in /dev/fd do. */
bool system_holds_descriptors(const char *folder);

/* When a file was last written, in nanoseconds since 1970, modulo 2^64. */
uint64_t system_modified_ns(const struct stat *status);

/* Waits until no other open file has the lock on this one, and keeps it until that is closed. It is
 * on one byte far past any content, since on SMB a lock fails all who read what it covers. */
#define SYSTEM_LOCKED_BYTE ((int64_t)1 << 62)
bool system_lock(int file);

/* Lets the writer run further ahead, if `file` is a pipe. */
void system_widen_pipe(int file);

#endif
