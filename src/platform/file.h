/* Open files, which are descriptors that other programs do not inherit. Paths are UTF-8 where the
 * system's are not bytes. A function that fails sets errno, and returns false or -1. */
#ifndef SSJOIN_PLATFORM_FILE_H
#define SSJOIN_PLATFORM_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    STANDARD_INPUT,
    STANDARD_OUTPUT,
    STANDARD_ERROR
};

enum file_kind {
    KIND_MISSING,
    KIND_REGULAR,
    KIND_FOLDER,
    KIND_TWO_WAY, /* such as a terminal or a socket, where writing does not change what is read */
    KIND_OTHER    /* such as a pipe */
};

struct file_status {
    enum file_kind kind;
    uint64_t size;
    uint64_t modified; /* in the system's finest unit */
    uint64_t device;
    uint64_t number;
    /* The permission bits that a copy of a file or a folder must lack to be no more readable. None
     * on Windows, where a new file has the rights of its folder. */
    unsigned denied;
};

/* Among those bits, the group's are for a copy in our own group. With this one, for any copy. */
#define DENIED_TO_ANY_GROUP 02000U

/* These zero the status if they fail. Links are followed. */
bool file_status_of(int file, struct file_status *status);
bool path_status_of(const char *path, struct file_status *status);

static inline bool same_file(const struct file_status *a, const struct file_status *b)
{
    return a->device == b->device && a->number == b->number;
}

enum file_access {
    ACCESS_READ,
    ACCESS_READ_FILE, /* the same, but it does not wait for a pipe's writer */
    ACCESS_UPDATE     /* likewise, to read and write */
};

/* It can still be renamed or removed meanwhile. */
int file_open(const char *path, enum file_access access);

/* To read and write. It has no name, or is gone when it is closed, even by a kill. */
int file_open_temporary(const char *folder);

int file_duplicate(int file);

/* Leaves errno alone, unless it fails. */
bool file_close(int file);

/* The next bytes: how many, or 0 at the end. These wait as long as it takes. */
int64_t file_read(int file, void *bytes, size_t size);
bool file_write(int file, const void *bytes, size_t size); /* a signal handler may call this */

/* Fewer bytes only at the end. Threads may call these at once, but not beside the two above. */
int64_t file_read_at(int file, void *bytes, uint64_t size, uint64_t offset);
bool file_write_at(int file, const void *bytes, uint64_t size, uint64_t offset);

/* Takes the `denied` bits from a file that is to get more content. It fails only for another
 * user's file, since some file systems have no modes. */
bool file_deny(int file, unsigned denied);

/* Whether nothing of it was read yet. */
bool file_is_at_start(int file);

bool file_truncate(int file, uint64_t size);

/* Lengthens a file from `size` to `new_size` with zeros that have their blocks on the disk. */
bool file_extend(int file, uint64_t size, uint64_t new_size);

/* The free bytes of its file system, if that is known to be in memory; else 0. */
uint64_t file_room_in_memory(int file);

/* Waits until a file's bytes would survive a power cut. */
bool file_reach_disk(int file);

/* Waits until no other open file has the lock on this one, and keeps it until that is closed. It is
 * on one byte far past any content, since on SMB and on Windows a lock fails all who read what it
 * covers. */
#define LOCKED_BYTE ((int64_t)1 << 62)
bool file_lock(int file);

/* Lets the writer run further ahead, if `file` is a pipe. */
void pipe_widen(int file);

/* Whether `file` is known to be a pipe that nobody reads any more. */
bool pipe_is_abandoned(int file);

#endif
