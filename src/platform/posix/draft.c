#include "platform/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "platform/posix/variant.h"

#define MAX_LINKS 40
#define MAX_HIDDEN_NAMES 1000
#define NEW_FILE_MODE 0666

static bool fail(int number)
{
    errno = number;
    return false;
}

/* The length of the target's folder, with its last slash. */
static int folder_length(const struct draft *draft)
{
    const char *slash = strrchr(draft->target, '/');
    return slash ? (int)(slash - draft->target) + 1 : 0;
}

static const char *folder_of(const struct draft *draft, char folder[PATH_SIZE + 1])
{
    (void)snprintf(folder, PATH_SIZE + 1, "%.*s.", folder_length(draft), draft->target);
    return folder;
}

/* If the target stands for an open descriptor: its last part. Else NULL. */
static const char *descriptor_name(const struct draft *draft)
{
    char folder[PATH_SIZE + 1];
    return system_holds_descriptors(folder_of(draft, folder)) ? draft->target + folder_length(draft)
                                                              : NULL;
}

bool draft_aim(struct draft *draft, const char *path)
{
    if (snprintf(draft->target, PATH_SIZE, "%s", path) >= PATH_SIZE)
        return fail(ENAMETOOLONG);
    for (int links = 0; links < MAX_LINKS; links++) {
        char link[PATH_SIZE];
        ssize_t size = readlink(draft->target, link, sizeof link);
        if (size <= 0 || descriptor_name(draft))
            return true;
        int kept = link[0] == '/' ? 0 : folder_length(draft);
        if (kept + size >= PATH_SIZE)
            return fail(ENAMETOOLONG);
        memcpy(draft->target + kept, link, (size_t)size);
        draft->target[kept + size] = '\0';
    }
    return fail(ELOOP);
}

bool draft_is_stream(const struct draft *draft)
{
    struct stat status;
    return stat(draft->target, &status) == 0 &&
           (!S_ISREG(status.st_mode) || descriptor_name(draft));
}

int draft_open_stream(const struct draft *draft)
{
    /* Our own descriptor is shared, not reopened, which keeps its position and works on sockets. */
    const char *name = descriptor_name(draft);
    long number = name ? strtol(name, NULL, 10) : -1;
    struct file_status named;
    struct file_status ours;
    path_status_of(draft->target, &named);
    if (number >= 0 && number <= INT_MAX && file_status_of((int)number, &ours) &&
        same_file(&ours, &named))
        return file_duplicate((int)number);
    return open(draft->target,
                O_WRONLY | O_NOCTTY | O_CLOEXEC | (named.kind == KIND_REGULAR ? O_APPEND : 0));
}

/* Gives a hidden name beside the target to the unnamed `file`, and returns 0. With -1, makes a file
 * of that name, and returns that. */
static int hide(struct draft *draft, int file, mode_t mode)
{
    int result = -1;
    errno = EEXIST;
    for (int i = 0; i < MAX_HIDDEN_NAMES && result < 0 && errno == EEXIST; i++) {
        (void)snprintf(draft->hidden, sizeof draft->hidden, "%.*s.ssjoin-cl-%ld-%d",
                       folder_length(draft), draft->target, (long)getpid(), i);
        result = file >= 0 ? system_link_unnamed(file, draft->hidden)
                           : open(draft->hidden, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    draft->is_hidden = result >= 0;
    return result;
}

int draft_open(struct draft *draft, unsigned denied)
{
    struct stat status;
    const struct stat *older = stat(draft->target, &status) == 0 ? &status : NULL;
    if (older ? access(draft->target, W_OK) != 0 : errno != ENOENT || !draft->target[0])
        return -1;
    char folder[PATH_SIZE + 1];
    mode_t mode = older ? S_IRUSR | S_IWUSR : (mode_t)(NEW_FILE_MODE & ~denied);
    int file = system_open_unnamed(folder_of(draft, folder), mode);
    if (file < 0)
        file = hide(draft, -1, mode);
    if (file >= 0 && older) {
        mode = older->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
        /* If the group cannot be kept, ours gets no more than everyone had. */
        if (fchown(file, older->st_uid, older->st_gid) != 0 &&
            fchown(file, (uid_t)-1, older->st_gid) != 0)
            mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
        (void)fchmod(file, mode); /* some file systems have no modes */
        (void)file_deny(file, denied);
    }
    return file;
}

/* Makes the new name last. If that fails, a power cut leaves the older file, which is whole too. */
static void sync_folder(const struct draft *draft)
{
    char folder[PATH_SIZE + 1];
    int file = open(folder_of(draft, folder), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (file >= 0) {
        (void)fsync(file);
        close(file);
    }
}

bool draft_commit(struct draft *draft, int file)
{
    /* The bytes must be on the disk before the name is, or a power cut leaves an empty file. A link
     * cannot replace a file, so that takes a hidden name for an instant. */
    if (!file_reach_disk(file) ||
        (!draft->is_hidden && system_link_unnamed(file, draft->target) != 0 &&
         (errno != EEXIST || hide(draft, file, 0) < 0))) {
        int number = errno;
        close(file);
        return fail(number);
    }
    /* A network file system may report a failed write only now. */
    if (close(file) != 0 || (draft->is_hidden && rename(draft->hidden, draft->target) != 0))
        return false;
    draft->is_hidden = false;
    sync_folder(draft);
    return true;
}

void draft_discard(struct draft *draft)
{
    if (draft->is_hidden)
        file_remove(draft->hidden);
    draft->is_hidden = false;
}
