/* A file that appears under its name whole, or not at all. A function that fails sets errno. */
#ifndef SSJOIN_BASE_DRAFT_H
#define SSJOIN_BASE_DRAFT_H

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/stat.h>

/* It has no name until the end, so that a kill leaves nothing. Where the file system has no such
 * files, it is a hidden one. Start it zeroed. */
struct draft {
    char target[PATH_MAX];
    char hidden[PATH_MAX + 64];
    volatile sig_atomic_t is_hidden; /* a signal handler should unlink `hidden` */
};

/* Sets the target to the name that `path` leads to, which need not exist. */
bool draft_aim(struct draft *draft, const char *path);

/* If the target stands for an open descriptor, as /dev/stdout does: its last part. Else NULL. */
const char *draft_descriptor_name(const struct draft *draft);

/* Returns a descriptor to write to, or -1. It takes the mode of `older`, the file that it will
 * replace. If that is NULL, it lacks the permissions in `denied`. */
int draft_open(struct draft *draft, const struct stat *older, mode_t denied);

/* The permissions that a copy must lack to be no more readable than this file or folder. */
mode_t file_denied_modes(const struct stat *status);

/* Gives the file its name. Closes it in any case. */
bool draft_commit(struct draft *draft, int file);

/* Removes what a closed file that was not committed leaves. */
void draft_discard(struct draft *draft);

/* Whether two paths lead to the same file, or would once it is made. */
bool paths_name_one_file(const char *a, const char *b);

/* Waits until a file's bytes would survive a power cut. */
bool file_reach_disk(int file);

static inline bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
