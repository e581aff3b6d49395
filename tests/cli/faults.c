/* Linked around the command's own calls, but not the library's, to make them fail.
 *
 * FAIL_AT=N fails the Nth request for a resource. NO_TMPFILE acts like a file system without
 * unnamed files, and FAIL_SYNC like a disk that fails. At exit, the file FAULT_LOG gets the number
 * of requests and of leaked blocks. */
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

static atomic_long requests;
static atomic_long blocks;

static bool fails(void)
{
    const char *chosen = getenv("FAIL_AT");
    long request = ++requests;
    if (!chosen || request != strtol(chosen, NULL, 10))
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block)
{
    blocks += block && block != MAP_FAILED;
    return block;
}

WRAP(void *, malloc, size_t size)
{
    return fails() ? NULL : counted(__real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return fails() ? NULL : counted(__real_calloc(count, size));
}

WRAP(void *, realloc, void *block, size_t size)
{
    if (fails())
        return NULL;
    return block ? __real_realloc(block, size) : counted(__real_realloc(NULL, size));
}

WRAP(void, free, void *block)
{
    blocks -= block != NULL;
    __real_free(block);
}

WRAP(void *, mmap64, void *at, size_t size, int protection, int flags, int fd, off_t offset)
{
    return fails() ? MAP_FAILED : counted(__real_mmap64(at, size, protection, flags, fd, offset));
}

WRAP(void *, mremap, void *block, size_t size, size_t new_size, int flags, ...)
{
    return fails() ? MAP_FAILED : __real_mremap(block, size, new_size, flags);
}

WRAP(int, munmap, void *block, size_t size)
{
    blocks--;
    return __real_munmap(block, size);
}

WRAP(int, posix_fallocate64, int fd, off_t offset, off_t size)
{
    return fails() ? ENOSPC : __real_posix_fallocate64(fd, offset, size);
}

WRAP(iconv_t, iconv_open, const char *to, const char *from)
{
    return fails() ? (iconv_t)-1 : __real_iconv_open(to, from);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
     void *user)
{
    return fails() ? EAGAIN : __real_pthread_create(thread, attributes, run, user);
}

WRAP(int, fsync, int fd)
{
    errno = EIO;
    return getenv("FAIL_SYNC") ? -1 : __real_fsync(fd);
}

WRAP(int, open64, const char *path, int flags, ...)
{
    bool unnamed = (flags & O_TMPFILE) == O_TMPFILE;
    va_list rest;
    va_start(rest, flags);
    int mode = unnamed || (flags & O_CREAT) ? va_arg(rest, int) : 0;
    va_end(rest);
    if (unnamed && getenv("NO_TMPFILE")) {
        errno = EOPNOTSUPP;
        return -1;
    }
    return __real_open64(path, flags, mode);
}

__attribute__((destructor)) static void write_log(void)
{
    const char *path = getenv("FAULT_LOG");
    FILE *log = path ? fopen(path, "w") : NULL;
    if (log) {
        fprintf(log, "%ld %ld\n", (long)requests, (long)blocks);
        fclose(log);
    }
}
