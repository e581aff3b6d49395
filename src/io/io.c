#include "io.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Formats the calling function's variable arguments into `text`. */
#define FORMAT_INTO(text, size, format)                                                            \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        (void)vsnprintf(text, size, format, arguments);                                            \
        va_end(arguments);                                                                         \
    } while (0)

bool io_fail(struct io *io, const char *format, ...)
{
    FORMAT_INTO(io->message, sizeof io->message, format);
    io->misuse = false;
    return false;
}

bool io_misuse(struct io *io, const char *format, ...)
{
    FORMAT_INTO(io->message, sizeof io->message, format);
    io->misuse = true;
    return false;
}

bool io_out_of_memory(struct io *io)
{
    return io_fail(io, "out of memory; a lower --max-memory moves more to temporary files");
}

void io_explain(struct io *io, const char *format, ...)
{
    size_t used = strlen(io->message);
    FORMAT_INTO(io->message + used, sizeof io->message - used, format);
}

void io_warn(const struct io *io, const char *format, ...)
{
    char text[IO_MESSAGE_SIZE];
    FORMAT_INTO(text, sizeof text, format);
    if (io->warn)
        io->warn(text);
}

bool io_may_retry(int fd, bool writing)
{
    if (errno != EAGAIN)
        return errno == EINTR;
    struct pollfd wanted = {.fd = fd, .events = writing ? POLLOUT : POLLIN};
    return poll(&wanted, 1, -1) >= 0 || errno == EINTR;
}

void io_write_error(const char *bytes, size_t size)
{
    while (write(STDERR_FILENO, bytes, size) < 0 && io_may_retry(STDERR_FILENO, true))
        continue;
}
