#include "helper.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* The launcher puts the path of its Python here. */
#define PYTHON_VARIABLE "_SSJOIN_CL_PYTHON"

/* Python would look for modules among the user's files first. */
#define PROGRAM                                                                                    \
    "import sys; sys.path[:] = filter(None, sys.path); "                                           \
    "from ssjoin_cl._parquet_helper import serve; serve()"

extern char **environ; /* NOLINT(readability-redundant-declaration): POSIX has no header for it */

enum frame_kind {
    FRAME_DATA,
    FRAME_END,
    FRAME_FAILURE
};

bool helper_exists(void)
{
    return getenv(PYTHON_VARIABLE) != NULL;
}

/* In a process group of its own, it does not hear Ctrl-C, and ends when the socket closes. */
static int spawn(const char *python, int socket, pid_t *process)
{
    char *arguments[] = {(char *)python, "-c", PROGRAM, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int number = posix_spawn_file_actions_init(&actions);
    if (number)
        return number;
    number = posix_spawnattr_init(&attributes);
    if (!number) {
        if (posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP) ||
            posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO) ||
            posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO))
            number = ENOMEM;
        else
            number = posix_spawn(process, python, &actions, &attributes, arguments, environ);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return number;
}

static bool start(struct io *io)
{
    const char *python = getenv(PYTHON_VARIABLE);
    int ends[2];
    if (!python)
        return error_set(&io->error, SSJOIN_ERROR_INPUT, HELPER_ADVICE);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return io_fail_system(io, "start", python, errno);
    int number = spawn(python, ends[1], &io->helper);
    close(ends[1]);
    io->helper_socket = ends[0];
    if (!number)
        return true;
    close(ends[0]);
    io->helper = 0;
    return io_fail_system(io, "start", python, number);
}

static bool fail_gone(struct io *io)
{
    return error_set(&io->error, SSJOIN_ERROR_IO,
                     "the Python process that handles Parquet ended early; it may have run out "
                     "of memory");
}

static bool send_all(struct io *io, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t sent = send(io->helper_socket, bytes, size, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return fail_gone(io);
        if (sent > 0) {
            bytes += sent;
            size -= (size_t)sent;
        }
    }
    return true;
}

static bool receive_all(struct io *io, char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t got = recv(io->helper_socket, bytes, size, MSG_WAITALL);
        if (got == 0 || (got < 0 && errno != EINTR))
            return fail_gone(io);
        if (got > 0) {
            bytes += got;
            size -= (size_t)got;
        }
    }
    return true;
}

static bool send_frame(struct io *io, enum frame_kind kind, struct span frame)
{
    uint64_t head[2] = {kind, frame.size};
    return (io->helper || start(io)) && send_all(io, (const char *)head, sizeof head) &&
           send_all(io, frame.bytes, frame.size);
}

bool helper_send(struct io *io, struct span frame)
{
    return send_frame(io, FRAME_DATA, frame);
}

bool helper_send_string(struct io *io, const char *text)
{
    return helper_send(io, (struct span){text, strlen(text)});
}

bool helper_ask(struct io *io, helper_frame_fn *on_frame, void *user)
{
    char *frame = NULL; /* not in the store, which the library may be trimming meanwhile */
    size_t capacity = 0;
    uint64_t head[2] = {FRAME_DATA, 0};
    bool ok = send_frame(io, FRAME_END, (struct span){"", 0});
    while (ok && head[0] == FRAME_DATA) {
        ok = receive_all(io, (char *)head, sizeof head) &&
             (array_reserve(&frame, &capacity, head[1] + 1, 1) || error_no_memory(&io->error)) &&
             receive_all(io, frame, head[1]);
        if (ok && head[0] == FRAME_DATA)
            ok = on_frame(user, (struct span){frame, head[1]});
        else if (ok && head[0] == FRAME_FAILURE)
            ok = error_set(&io->error, SSJOIN_ERROR_INPUT, "%.*s", (int)head[1], frame);
        store_trim(&io->store);
    }
    free(frame);
    return ok;
}
