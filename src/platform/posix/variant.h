/* What linux.c does better than portable.c. Each also has those calls of the other headers that
 * differ between them. */
#ifndef SSJOIN_PLATFORM_POSIX_VARIANT_H
#define SSJOIN_PLATFORM_POSIX_VARIANT_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* Makes a file in `folder` that has no name, to read and write. -1 where that cannot be done. */
int system_open_unnamed(const char *folder, mode_t mode);

/* Gives such a file a name that is not taken. Returns 0, or -1. */
int system_link_unnamed(int file, const char *name);

/* Whether the names in `folder` stand for open descriptors, as those in /dev/fd do. */
bool system_holds_descriptors(const char *folder);

uint64_t system_modified_ns(const struct stat *status);

#endif
