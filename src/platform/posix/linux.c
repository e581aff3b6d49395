#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "platform/file.h"
#include "platform/memory.h"
#include "platform/posix/variant.h"
#include "platform/thread.h"

#define PROC_FILE_SYSTEM 0x9fa0       /* from statfs(2); musl has no header for it */
#define MEMORY_FILE_SYSTEM 0x01021994 /* likewise, of tmpfs */
#define LEAST_HUGE_MAP (4UL << 20)    /* two huge pages, so that one is aligned */
#define WIDEST_PIPE (1 << 20)         /* what an ordinary user may ask for */

const char *const system_control_groups = "/sys/fs/cgroup";
const char *const system_own_control_groups = "/proc/self/cgroup";

unsigned system_cores(void)
{
    cpu_set_t allowed;
    /* It fails if there are more processors than the set can hold. */
    return sched_getaffinity(0, sizeof allowed, &allowed) ? CPU_SETSIZE
                                                          : (unsigned)CPU_COUNT(&allowed);
}

uint64_t system_memory(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static void prefer_huge_pages(void *pages, size_t size)
{
    if (size >= LEAST_HUGE_MAP)
        (void)madvise(pages, size, MADV_HUGEPAGE);
}

void *pages_allocate(size_t size)
{
    void *pages = mmap(NULL, size ? size : 1, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    prefer_huge_pages(pages, size);
    return pages;
}

void *pages_resize(void *pages, size_t size, size_t new_size, int file)
{
    void *moved = mremap(pages, size, new_size, MREMAP_MAYMOVE);
    if (moved == MAP_FAILED)
        return NULL;
    if (file < 0)
        prefer_huge_pages(moved, new_size);
    return moved;
}

void pages_drop(void *pages, size_t size)
{
    (void)madvise(pages, size, MADV_DONTNEED);
}

uint64_t system_resident_file_bytes(void)
{
    char text[128] = {0};
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return SYSTEM_UNKNOWN;
    ssize_t got = read(file, text, sizeof text - 1);
    close(file);
    char *at = text;
    uint64_t pages = 0;
    for (int field = 0; field < 3; field++)
        pages = strtoull(at, &at, 10);
    return got > 0 ? pages * (uint64_t)sysconf(_SC_PAGESIZE) : SYSTEM_UNKNOWN;
}

int system_open_unnamed(const char *folder, mode_t mode)
{
    /* Without /proc, the file could never be given a name. */
    if (access("/proc/self/fd", X_OK) != 0)
        return -1;
    return open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
}

int system_link_unnamed(int file, const char *name)
{
    char self[64];
    (void)snprintf(self, sizeof self, "/proc/self/fd/%d", file);
    return linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

uint64_t file_room_in_memory(int file)
{
    struct statfs system;
    return fstatfs(file, &system) == 0 && system.f_type == MEMORY_FILE_SYSTEM
               ? (uint64_t)system.f_bavail * (uint64_t)system.f_bsize
               : 0;
}

bool file_extend(int file, uint64_t size, uint64_t new_size)
{
    errno = posix_fallocate(file, (off_t)size, (off_t)(new_size - size));
    return errno == 0;
}

bool system_holds_descriptors(const char *folder)
{
    struct statfs system;
    return statfs(folder, &system) == 0 && system.f_type == PROC_FILE_SYSTEM;
}

uint64_t system_modified_ns(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000000000U + (uint64_t)status->st_mtim.tv_nsec;
}

bool file_lock(int file)
{
    struct flock byte = {.l_type = F_WRLCK, .l_start = LOCKED_BYTE, .l_len = 1};
    while (fcntl(file, F_OFD_SETLKW, &byte) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

void pipe_widen(int file)
{
    (void)fcntl(file, F_SETPIPE_SZ, WIDEST_PIPE);
}
