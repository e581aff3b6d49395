#include "outfile.h"

#include "base/system.h"
#include "codec.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINKS 40
#define MAX_DRAFT_NAMES 1000
#define NEW_FILE_MODE 0666

static bool is_standard(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool status_of(const char *path, int standard_fd, struct stat *status)
{
    return (is_standard(path) ? fstat(standard_fd, status) : stat(path, status)) == 0;
}

bool outfile_is_input(const char *path, const char *input_path)
{
    struct stat out;
    struct stat in;
    return status_of(path, STDOUT_FILENO, &out) && status_of(input_path, STDIN_FILENO, &in) &&
           same_file(&out, &in) && !S_ISCHR(out.st_mode) && !S_ISSOCK(out.st_mode);
}

static bool fail_writing(struct outfile *output, int error)
{
    output->reader_gone = error == EPIPE;
    output->failed = true;
    return io_fail_system(output->io, "write", output->name, error);
}

/* The length of a path's folder, with its last slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

static void folder_of(const char *path, char folder[PATH_MAX + 1])
{
    (void)snprintf(folder, PATH_MAX + 1, "%.*s.", folder_length(path), path);
}

/* As /dev/fd/N does, to which /dev/stdout leads. */
static bool names_descriptor(const char *path)
{
    char folder[PATH_MAX + 1];
    folder_of(path, folder);
    return system_holds_descriptors(folder);
}

/* Sets the target to the name that `path` leads to, which need not exist. */
static bool follow_links(struct outfile *output, const char *path)
{
    char *target = output->target;
    if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
        return fail_writing(output, ENAMETOOLONG);
    for (int links = 0; links < MAX_LINKS; links++) {
        char link[PATH_MAX];
        ssize_t size = readlink(target, link, sizeof link);
        if (size <= 0 || names_descriptor(target))
            return true;
        int kept = link[0] == '/' ? 0 : folder_length(target);
        if (kept + size >= PATH_MAX)
            return fail_writing(output, ENAMETOOLONG);
        *copy_bytes(target + kept, link, (size_t)size) = '\0';
    }
    return fail_writing(output, ELOOP);
}

static bool adopt(struct outfile *output, int fd, enum outfile_kind kind)
{
    if (fd < 0)
        return fail_writing(output, errno);
    output->fd = fd;
    output->kind = kind;
    output->is_terminal = isatty(fd);
    return true;
}

static bool open_stream(struct outfile *output, const struct stat *status)
{
    /* Our own descriptor is shared, not reopened, which keeps its position and works on sockets. */
    long number = names_descriptor(output->target)
                      ? strtol(output->target + folder_length(output->target), NULL, 10)
                      : -1;
    struct stat ours;
    bool is_ours = number >= 0 && number <= INT_MAX && fstat((int)number, &ours) == 0 &&
                   same_file(&ours, status);
    int flags = O_WRONLY | O_NOCTTY | O_CLOEXEC | (S_ISREG(status->st_mode) ? O_APPEND : 0);
    return adopt(output,
                 is_ours ? fcntl((int)number, F_DUPFD_CLOEXEC, 0) : open(output->target, flags),
                 OUTFILE_STREAM);
}

static int link_unnamed(const struct outfile *output, const char *name)
{
    return system_link_unnamed(output->fd, name);
}

static int create_named(const struct outfile *output, const char *name)
{
    (void)output;
    return open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
}

/* Tries hidden names beside the target until `create` takes one, and returns its result. */
static int create_draft(struct outfile *output, int (*create)(const struct outfile *, const char *))
{
    int result = -1;
    errno = EEXIST;
    for (int i = 0; i < MAX_DRAFT_NAMES && result < 0 && errno == EEXIST; i++) {
        (void)snprintf(output->draft, sizeof output->draft, "%.*s.ssjoin-cl-%ld-%d",
                       folder_length(output->target), output->target, (long)getpid(), i);
        result = create(output, output->draft);
    }
    output->has_draft = result >= 0;
    return result;
}

/* `older` is the file that will be replaced, or NULL. */
static bool open_file(struct outfile *output, const struct stat *older)
{
    if (older && access(output->target, W_OK) != 0)
        return fail_writing(output, errno);
    char folder[PATH_MAX + 1];
    folder_of(output->target, folder);
    int fd = system_open_unnamed(folder, NEW_FILE_MODE);
    if (fd >= 0 ? !adopt(output, fd, OUTFILE_UNNAMED)
                : !adopt(output, create_draft(output, create_named), OUTFILE_DRAFT))
        return false;
    if (older) {
        mode_t mode = older->st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
        /* If the group cannot be kept, ours gets no more than everyone had. */
        if (fchown(output->fd, older->st_uid, older->st_gid) != 0 &&
            fchown(output->fd, (uid_t)-1, older->st_gid) != 0)
            mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
        (void)fchmod(output->fd, mode); /* some file systems have no modes */
    }
    return true;
}

static bool open_path(struct outfile *output, const char *path)
{
    struct stat status;
    if (!follow_links(output, path))
        return false;
    if (stat(output->target, &status) != 0)
        return errno == ENOENT && *path ? open_file(output, NULL) : fail_writing(output, errno);
    if (!S_ISREG(status.st_mode) || names_descriptor(output->target))
        return open_stream(output, &status);
    return open_file(output, &status);
}

bool outfile_open(struct outfile *output, struct io *io, const char *path)
{
    return outfile_open_as(output, io, path, path ? compression_of_path(path) : COMPRESSION_NONE);
}

bool outfile_open_as(struct outfile *output, struct io *io, const char *path,
                     enum compression compression)
{
    output->io = io;
    output->name = is_standard(path) ? "standard output" : path;
    if (is_standard(path))
        return adopt(output, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), OUTFILE_STREAM);
    if (!open_path(output, path))
        return false;
    if (compression == COMPRESSION_NONE)
        return true;
    output->encoder = codec_open_encoder(compression);
    return output->encoder || error_no_memory(&io->error);
}

static void write_all(struct outfile *output, const char *bytes, size_t size)
{
    while (size > 0 && !output->failed) {
        ssize_t written = write(output->fd, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (!io_may_retry(output->fd, true)) {
            fail_writing(output, errno);
        }
    }
}

static void write_encoded(struct outfile *output, struct codec_buffers buffers)
{
    enum codec_status status = CODEC_MORE;
    while (!output->failed && (buffers.last ? status != CODEC_END : buffers.in_size > 0)) {
        char packed[MIB / 16];
        buffers.out = packed;
        buffers.out_size = sizeof packed;
        status = codec_step(output->encoder, &buffers);
        if (status > CODEC_END)
            fail_writing(output, ENOMEM);
        write_all(output, packed, sizeof packed - buffers.out_size);
    }
}

void outfile_write_converted(struct outfile *output, const char *bytes, size_t size)
{
    if (output->encoder)
        write_encoded(output, (struct codec_buffers){.in = bytes, .in_size = size});
    else
        write_all(output, bytes, size);
}

void outfile_write(struct outfile *output, const char *bytes, size_t size)
{
    if (!output->convert)
        outfile_write_converted(output, bytes, size);
    else if (size > 0 && !output->failed && !output->convert(output, bytes, size))
        output->failed = true;
}

bool outfile_poll(struct outfile *output)
{
    struct pollfd state = {.fd = output->fd};
    if (output->kind == OUTFILE_STREAM && poll(&state, 1, 0) > 0 && (state.revents & POLLERR))
        fail_writing(output, EPIPE);
    return !output->failed;
}

/* Some file systems cannot do this, and then there is nothing to wait for. */
static bool reach_disk(int fd)
{
    return fsync(fd) == 0 || errno == EINVAL || errno == ENOTSUP || errno == ENOSYS;
}

/* Makes the new name last. If that fails, a power cut leaves the older file, which is whole too. */
static void sync_folder(const struct outfile *output)
{
    char folder[PATH_MAX + 1];
    folder_of(output->target, folder);
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        (void)fsync(fd);
        close(fd);
    }
}

bool outfile_commit(struct outfile *output)
{
    if (output->convert && !output->failed && !output->convert(output, NULL, 0))
        output->failed = true;
    if (output->encoder)
        write_encoded(output, (struct codec_buffers){.in = "", .last = true});
    if (output->failed)
        return false;
    /* The bytes must be on the disk before the name is, or a power cut leaves an empty file. */
    bool is_file = output->kind != OUTFILE_STREAM;
    if (is_file && !reach_disk(output->fd))
        return fail_writing(output, errno);
    /* A link cannot replace a file, so that takes a hidden name for an instant. */
    if (output->kind == OUTFILE_UNNAMED && link_unnamed(output, output->target) != 0 &&
        (errno != EEXIST || create_draft(output, link_unnamed) < 0))
        return fail_writing(output, errno);
    output->kind = OUTFILE_CLOSED;
    /* A network file system may report a failed write only now. */
    if (close(output->fd) != 0 || (output->has_draft && rename(output->draft, output->target) != 0))
        return fail_writing(output, errno);
    output->has_draft = false;
    if (is_file)
        sync_folder(output);
    return true;
}

void outfile_close(struct outfile *output)
{
    if (output->kind != OUTFILE_CLOSED)
        close(output->fd);
    if (output->has_draft)
        unlink(output->draft);
    codec_close(output->encoder);
    output->kind = OUTFILE_CLOSED;
    output->has_draft = false;
    output->encoder = NULL;
}
