/* What all the file handling of one run shares: its memory budget and its way to complain. */
#ifndef IO_IO_H
#define IO_IO_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IO_MIB ((size_t)1 << 20)
#define IO_MESSAGE_SIZE 4096
#define IO_PRINTF(at) __attribute__((format(printf, (at), (at) + 1)))
#define IO_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define IO_QUOTE(text) #text
#define IO_TEXT(macro) IO_QUOTE(macro)

struct area;

struct io {
    uint64_t max_memory;
    uint64_t held;               /* bytes that the areas keep in memory */
    struct area *paged;          /* the areas beyond the budget, whose pages are dropped */
    _Atomic uint64_t file_pages; /* resident bytes of mapped files after they were last dropped */
    void (*warn)(const char *text);
    bool misuse; /* the failure lies in the command line, not in the data or the machine */
    char message[IO_MESSAGE_SIZE];
};

/* These record why the run fails, and return false. */
bool io_fail(struct io *io, const char *format, ...) IO_PRINTF(2);
bool io_misuse(struct io *io, const char *format, ...) IO_PRINTF(2);
bool io_out_of_memory(struct io *io);

/* Adds to the message of the failure, as far as there is room. */
void io_explain(struct io *io, const char *format, ...) IO_PRINTF(2);

void io_warn(const struct io *io, const char *format, ...) IO_PRINTF(2);

/* After a read or write that failed: whether errno says to try again. Waits for a descriptor that
 * another process left non-blocking. */
bool io_may_retry(int fd, bool writing);

/* Writes to standard error, where a failure has no remedy. A signal handler may call this. */
void io_write_error(const char *bytes, size_t size);

static inline size_t io_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t io_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline const char *io_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
