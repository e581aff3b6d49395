/* POSIX 2008, and four names that every current Unix has besides: flock, MAP_ANON,
 * _SC_NPROCESSORS_ONLN and _SC_PHYS_PAGES. These two macros bring them in. */
#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/file.h"
#include "platform/memory.h"
#include "platform/posix/variant.h"
#include "platform/thread.h"

#define ZEROS_AT_ONCE 65536

const char *const system_control_groups = NULL;
const char *const system_own_control_groups = NULL;

unsigned system_cores(void)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return cores > 1 ? (unsigned)cores : 1;
}

uint64_t system_memory(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static void *map(size_t size, int file)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       file < 0 ? MAP_PRIVATE | MAP_ANON : MAP_SHARED, file, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *pages_allocate(size_t size)
{
    return map(size ? size : 1, -1);
}

void *pages_resize(void *pages, size_t size, size_t new_size, int file)
{
    void *moved = map(new_size, file);
    if (!moved)
        return NULL;
    if (file < 0)
        memcpy(moved, pages, size < new_size ? size : new_size);
    munmap(pages, size);
    return moved;
}

void pages_drop(void *pages, size_t size)
{
    (void)posix_madvise(pages, size, POSIX_MADV_DONTNEED);
}

uint64_t system_resident_file_bytes(void)
{
    return SYSTEM_UNKNOWN;
}

int system_open_unnamed(const char *folder, mode_t mode)
{
    (void)folder;
    (void)mode;
    errno = ENOTSUP;
    return -1;
}

int system_link_unnamed(int file, const char *name)
{
    (void)file;
    (void)name;
    errno = ENOTSUP;
    return -1;
}

uint64_t file_room_in_memory(int file)
{
    (void)file;
    return 0;
}

/* posix_fallocate is optional, and macOS lacks it. */
bool file_extend(int file, uint64_t size, uint64_t new_size)
{
    static char zeros[ZEROS_AT_ONCE];
    while (size < new_size) {
        size_t rest = new_size - size;
        ssize_t written =
            pwrite(file, zeros, rest < sizeof zeros ? rest : sizeof zeros, (off_t)size);
        if (written < 0 && errno != EINTR)
            return false;
        size += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool system_holds_descriptors(const char *folder)
{
    struct stat given;
    struct stat ours;
    return stat(folder, &given) == 0 && stat("/dev/fd/.", &ours) == 0 &&
           given.st_dev == ours.st_dev && given.st_ino == ours.st_ino;
}

uint64_t system_modified_ns(const struct stat *status)
{
#ifdef __APPLE__ /* which keeps the member's name from before POSIX 2008 */
    struct timespec time = status->st_mtimespec;
#else
    struct timespec time = status->st_mtim;
#endif
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}

bool file_lock(int file)
{
#ifdef F_OFD_SETLKW /* POSIX.1-2024; the older record locks do not keep threads apart */
    struct flock byte = {.l_type = F_WRLCK, .l_start = LOCKED_BYTE, .l_len = 1};
    while (fcntl(file, F_OFD_SETLKW, &byte) != 0)
#else
    while (flock(file, LOCK_EX) != 0)
#endif
        if (errno != EINTR)
            return false;
    return true;
}

void pipe_widen(int file)
{
    (void)file;
}
