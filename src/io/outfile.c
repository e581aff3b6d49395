#include "outfile.h"

#include "codec.h"
#include "platform/console.h"
#include "platform/draft.h"
#include "platform/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static bool is_standard(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

static bool status_of(const char *path, int standard_fd, struct file_status *status)
{
    return is_standard(path) ? file_status_of(standard_fd, status) : path_status_of(path, status);
}

bool outfile_is_input(const char *path, const char *input_path)
{
    struct file_status out;
    struct file_status in;
    return status_of(path, STANDARD_OUTPUT, &out) && status_of(input_path, STANDARD_INPUT, &in) &&
           same_file(&out, &in) && out.kind != KIND_TWO_WAY;
}

bool paths_name_one_file(const char *a, const char *b)
{
    struct draft drafts[2];
    struct file_status status[2];
    const char *names[2];
    if (path_status_of(a, &status[0]) && path_status_of(b, &status[1]))
        return same_file(&status[0], &status[1]);
    for (int i = 0; i < 2; i++) {
        if (!draft_aim(&drafts[i], i ? b : a))
            return false;
        char folder[PATH_SIZE + 1];
        const char *slash = strrchr(drafts[i].target, '/');
        names[i] = slash ? slash + 1 : drafts[i].target;
        (void)snprintf(folder, sizeof folder, "%.*s.", (int)(names[i] - drafts[i].target),
                       drafts[i].target);
        if (!path_status_of(folder, &status[i]))
            return false;
    }
    return same_file(&status[0], &status[1]) && strcmp(names[0], names[1]) == 0;
}

static bool fail_writing(struct outfile *output, int error)
{
    output->reader_gone = error == EPIPE;
    output->failed = true;
    return io_fail_system(output->io, "write", output->name, error);
}

static bool adopt(struct outfile *output, int fd, enum outfile_kind kind)
{
    if (fd < 0)
        return fail_writing(output, errno);
    output->fd = fd;
    output->kind = kind;
    output->is_terminal = file_is_terminal(fd);
    return true;
}

static bool open_path(struct outfile *output, const char *path)
{
    struct draft *draft = &output->draft;
    if (!draft_aim(draft, path))
        return fail_writing(output, errno);
    return draft_is_stream(draft)
               ? adopt(output, draft_open_stream(draft), OUTFILE_STREAM)
               : adopt(output, draft_open(draft, output->io->denied), OUTFILE_DRAFT);
}

bool outfile_check_name(struct io *io, const char *path, enum file_format format)
{
    ssjoin_error *error = &io->error;
    const char *extension = path ? format_not_written(path) : NULL;
    enum file_format named = path ? format_of_path(path) : FORMAT_UNKNOWN;
    path = path ? path : "standard output";
    if (extension)
        return error_misuse(error,
                            "cannot write %s: the output is not a %s file; name it .csv, .tsv or "
                            ".jsonl, with .gz, .zst or .xz to compress it",
                            path, extension);
    if (format_is_binary(named) && format != named)
        return error_misuse(error, "cannot write %s: this output is %s, not %s", path,
                            format_is_binary(format) ? format_name(format) : "text",
                            format_name(named));
    if (format_is_binary(format) && compression_of_path(path))
        return error_misuse(error,
                            "cannot write %s: %s has its compression within; end the name in .%s",
                            path, format_name(format), format_name(format));
    return !format_is_binary(format) || io->plugin ||
           error_misuse(error, "cannot write %s: " PLUGIN_ADVICE, path);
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
        return adopt(output, file_duplicate(STANDARD_OUTPUT), OUTFILE_STREAM);
    if (!open_path(output, path))
        return false;
    if (compression == COMPRESSION_NONE)
        return true;
    output->encoder = codec_open_encoder(compression);
    return output->encoder || error_no_memory(&io->error);
}

void outfile_expect(struct outfile *output, uint64_t size)
{
    if (!outfile_has_places(output))
        return;
    /* The pages would count against a limit that the user has set. */
    const struct store *store = &output->io->store;
    if (store->is_lenient && size <= store->budget)
        reservation_start(&output->reservation, output->fd, size);
}

void outfile_cut(struct outfile *output, uint64_t size)
{
    if (!file_truncate(output->fd, size))
        fail_writing(output, errno);
}

static void drop_reservation(struct outfile *output)
{
    if (output->reservation.bytes) {
        reservation_free(&output->reservation);
        outfile_cut(output, 0);
    }
}

char *outfile_map(struct outfile *output, uint64_t size)
{
    if (!reservation_complete(&output->reservation, size))
        drop_reservation(output);
    return output->reservation.bytes;
}

static void write_all(struct outfile *output, const char *bytes, size_t size)
{
    if (!output->failed && !file_write(output->fd, bytes, size))
        fail_writing(output, errno);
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

void outfile_write(struct outfile *output, const char *bytes, size_t size)
{
    if (size > 0 && !output->reservation.is_stopped)
        drop_reservation(output);
    if (output->encoder)
        write_encoded(output, (struct codec_buffers){.in = bytes, .in_size = size});
    else
        write_all(output, bytes, size);
}

void outfile_write_at(struct outfile *output, const char *bytes, size_t size, uint64_t offset)
{
    if (!output->failed && !file_write_at(output->fd, bytes, size, offset)) {
        int number = errno;
        if (!atomic_exchange(&output->failed, true))
            fail_writing(output, number);
    }
}

bool outfile_poll(struct outfile *output)
{
    if (output->kind == OUTFILE_STREAM && pipe_is_abandoned(output->fd))
        fail_writing(output, EPIPE);
    return !output->failed;
}

bool outfile_commit(struct outfile *output)
{
    if (!output->reservation.is_stopped)
        drop_reservation(output);
    reservation_free(&output->reservation);
    if (output->encoder)
        write_encoded(output, (struct codec_buffers){.in = "", .last = true});
    if (output->failed)
        return false;
    if (output->guarded_ids > 0)
        io_warn(output->io,
                "%s: %zu id%s got a ' in front, lest a spreadsheet run %s; TSV and JSON Lines keep "
                "every id as it is",
                output->name, (size_t)output->guarded_ids, io_plural(output->guarded_ids),
                output->guarded_ids == 1 ? "it" : "them");
    bool is_draft = output->kind == OUTFILE_DRAFT;
    output->kind = OUTFILE_CLOSED;
    return (is_draft ? draft_commit(&output->draft, output->fd) : file_close(output->fd)) ||
           fail_writing(output, errno);
}

void outfile_close(struct outfile *output)
{
    reservation_free(&output->reservation);
    if (output->kind != OUTFILE_CLOSED)
        file_close(output->fd);
    draft_discard(&output->draft);
    codec_close(output->encoder);
    output->kind = OUTFILE_CLOSED;
    output->encoder = NULL;
}
