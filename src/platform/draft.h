/* A file that appears under its name whole, or not at all. A function that fails sets errno. */
#ifndef SSJOIN_PLATFORM_DRAFT_H
#define SSJOIN_PLATFORM_DRAFT_H

#include <signal.h>

#include "platform/file.h"
#include "platform/path.h"

/* Even a kill leaves nothing of it, except for a hidden file where the file system cannot do
 * better. Start it zeroed. */
struct draft {
    char target[PATH_SIZE]; /* with slashes */
    char hidden[PATH_SIZE + 64];
    volatile sig_atomic_t is_hidden;
};

/* Sets the target to the name that `path` leads to, which need not exist. */
bool draft_aim(struct draft *draft, const char *path);

/* Whether the target is there and cannot be replaced: a pipe, a device, a folder, or a name for an
 * open descriptor, such as /dev/stdout. */
bool draft_is_stream(const struct draft *draft);

/* Opens such a target to write in place. */
int draft_open_stream(const struct draft *draft);

/* Returns a descriptor to write to, or -1. It takes the mode of any file that it will replace, and
 * lacks the permission bits in `denied`. */
int draft_open(struct draft *draft, unsigned denied);

/* Gives the file its name. Closes it in any case. */
bool draft_commit(struct draft *draft, int file);

/* Removes what a file that was not committed leaves. A signal handler may call this. */
void draft_discard(struct draft *draft);

#endif
