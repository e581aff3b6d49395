#include "platform/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "platform/path.h"
#include "platform/posix/variant.h"

#define MOST_AT_ONCE ((size_t)1 << 30) /* macOS refuses 2 GiB */

static unsigned denied_modes(const struct stat *own)
{
    mode_t needed = S_ISDIR(own->st_mode) ? S_IXOTH : S_IROTH;
    bool others_may = own->st_mode & needed;
    bool own_group_may = own->st_mode & needed << 3;
    /* The copy gets our group, whose members are others to a file of any other group. */
    bool group_may = own->st_gid == getegid() ? own_group_may : others_may;
    return (group_may ? 0U : S_IRWXG) | (others_may ? 0U : S_IRWXO) |
           (others_may || own_group_may ? 0U : DENIED_TO_ANY_GROUP);
}

bool file_deny(int file, unsigned denied)
{
    struct stat own;
    if (fstat(file, &own) != 0)
        return false;
    /* Another group was chosen for the file, and may be the input's. */
    if (own.st_gid != getegid() && !(denied & DENIED_TO_ANY_GROUP))
        denied &= ~(unsigned)S_IRWXG;
    mode_t lost = own.st_mode & denied & (S_IRWXG | S_IRWXO);
    return !lost || fchmod(file, own.st_mode & ~(mode_t)S_IFMT & ~lost) == 0 ||
           own.st_uid == geteuid();
}

static bool convert_status(bool found, const struct stat *own, struct file_status *status)
{
    *status = (struct file_status){0};
    if (!found)
        return false;
    if (S_ISREG(own->st_mode) || S_ISDIR(own->st_mode)) {
        status->kind = S_ISREG(own->st_mode) ? KIND_REGULAR : KIND_FOLDER;
        status->denied = denied_modes(own);
    } else {
        status->kind = S_ISCHR(own->st_mode) || S_ISSOCK(own->st_mode) ? KIND_TWO_WAY : KIND_OTHER;
    }
    status->size = (uint64_t)own->st_size;
    status->modified = system_modified_ns(own);
    status->device = (uint64_t)own->st_dev;
    status->number = own->st_ino;
    return true;
}

bool file_status_of(int file, struct file_status *status)
{
    struct stat own;
    return convert_status(fstat(file, &own) == 0, &own, status);
}

bool path_status_of(const char *path, struct file_status *status)
{
    struct stat own;
    return convert_status(stat(path, &own) == 0, &own, status);
}

int file_open(const char *path, enum file_access access)
{
    return open(path, O_CLOEXEC | O_NOCTTY | (access == ACCESS_UPDATE ? O_RDWR : O_RDONLY) |
                          (access == ACCESS_READ ? 0 : O_NONBLOCK));
}

int file_open_temporary(const char *folder)
{
    int file = system_open_unnamed(folder, S_IRUSR | S_IWUSR);
    if (file >= 0)
        return file;
    char path[PATH_SIZE];
    (void)snprintf(path, sizeof path, "%s/ssjoin-cl-XXXXXX", folder);
    file = mkstemp(path);
    if (file >= 0) {
        unlink(path);
        (void)fcntl(file, F_SETFD, FD_CLOEXEC);
    }
    return file;
}

int file_duplicate(int file)
{
    return fcntl(file, F_DUPFD_CLOEXEC, 0);
}

bool file_close(int file)
{
    return close(file) == 0;
}

/* After a read or write that failed: whether errno says to try again. Waits for a descriptor that
 * another process left non-blocking. */
static bool may_retry(int file, short event)
{
    if (errno != EAGAIN)
        return errno == EINTR;
    struct pollfd wanted = {.fd = file, .events = event};
    return poll(&wanted, 1, -1) >= 0 || errno == EINTR;
}

static size_t at_once(uint64_t size)
{
    return size < MOST_AT_ONCE ? size : MOST_AT_ONCE;
}

int64_t file_read(int file, void *bytes, size_t size)
{
    for (;;) {
        ssize_t got = read(file, bytes, at_once(size));
        if (got >= 0 || !may_retry(file, POLLIN))
            return got;
    }
}

bool file_write(int file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t put = write(file, (const char *)bytes + done, at_once(size - done));
        if (put < 0 && !may_retry(file, POLLOUT))
            return false;
        done += put < 0 ? 0 : (size_t)put;
    }
    return true;
}

int64_t file_read_at(int file, void *bytes, uint64_t size, uint64_t offset)
{
    uint64_t done = 0;
    for (ssize_t got = 1; done < size && got != 0; done += got < 0 ? 0 : (uint64_t)got) {
        got = pread(file, (char *)bytes + done, at_once(size - done), (off_t)(offset + done));
        if (got < 0 && errno != EINTR)
            return -1;
    }
    return (int64_t)done;
}

bool file_write_at(int file, const void *bytes, uint64_t size, uint64_t offset)
{
    for (uint64_t done = 0; done < size;) {
        ssize_t put =
            pwrite(file, (const char *)bytes + done, at_once(size - done), (off_t)(offset + done));
        if (put < 0 && errno != EINTR)
            return false;
        done += put < 0 ? 0 : (uint64_t)put;
    }
    return true;
}

bool file_is_at_start(int file)
{
    return lseek(file, 0, SEEK_CUR) == 0;
}

bool file_truncate(int file, uint64_t size)
{
    return ftruncate(file, (off_t)size) == 0;
}

/* Some file systems cannot do this, and then there is nothing to wait for. */
bool file_reach_disk(int file)
{
    return fsync(file) == 0 || errno == EINVAL || errno == ENOTSUP || errno == ENOSYS;
}

bool pipe_is_abandoned(int file)
{
    struct pollfd state = {.fd = file};
    return poll(&state, 1, 0) > 0 && (state.revents & POLLERR);
}
