#include "common.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(1);
}

void die_with_usage(const char *usage)
{
    fputs(usage, stderr);
    _exit(2);
}

void *allocate(size_t count, size_t size)
{
    void *items = calloc(count ? count : 1, size);
    if (!items)
        die("out of memory");
    return items;
}

void *reserve(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity)
        return items;
    *capacity = 2 * needed;
    void *moved = reallocarray(items, *capacity, size);
    if (!moved)
        die("out of memory");
    return moved;
}

span map_file(const char *path)
{
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || fstat(file, &status) != 0)
        die("%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        die("%s: not a plain file", path);
    span mapped = {"", (size_t)status.st_size};
    if (mapped.length)
        mapped.bytes = mmap(NULL, mapped.length, PROT_READ, MAP_PRIVATE, file, 0);
    if (mapped.bytes == MAP_FAILED)
        die("%s: %s", path, strerror(errno));
    close(file);
    return mapped;
}

void unmap_file(span file)
{
    if (file.length)
        munmap((void *)file.bytes, file.length);
}

span take_line(span *rest)
{
    const char *end = memchr(rest->bytes, '\n', rest->length);
    span line = {rest->bytes, end ? (size_t)(end - rest->bytes) : rest->length};
    size_t taken = line.length + (end != NULL);
    rest->bytes += taken;
    rest->length -= taken;
    return line;
}

uint64_t parse_number(const char *text, const char *what)
{
    char *end = NULL;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || errno)
        die("%s must be a whole number, not '%s'", what, text);
    return number;
}

unsigned processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

void run_threads(unsigned threads, void *(*work)(void *), void *argument)
{
    pthread_t *ids = allocate(threads, sizeof *ids);
    for (unsigned i = 0; i < threads; i++) {
        int failure = pthread_create(&ids[i], NULL, work, argument);
        if (failure)
            die("cannot start a thread: %s", strerror(failure));
    }
    for (unsigned i = 0; i < threads; i++)
        pthread_join(ids[i], NULL);
    free(ids);
}
