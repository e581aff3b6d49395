/* From a path to raw bytes: maps a file or drains a pipe, and decompresses. */
#include "base/system.h"
#include "codec.h"
#include "scan.h"
#include "stages.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STEP (MIB / 8)
#define ARRAY_START 8 /* bytes, with room for a byte-order mark */

/* Given the `added` last bytes of an area, at `first`, fails as soon as a line is too long, so that
 * an endless one does not fill the disk. `*line_start` trails the last line's start by under a
 * STEP.
 */
static bool accept_bytes(const struct input *input, const struct area *area, const char *first,
                         size_t added, size_t *line_start)
{
    if ((area->size - added) / STORE_STRIDE != area->size / STORE_STRIDE)
        store_trim(&input->io->store);
    /* A JSON array may be one line of any length, whose rows end in braces. */
    bool is_array = memchr(area->bytes, '[', min64(area->size, ARRAY_START)) != NULL;
    if (scan_find(first, first + added, '\n', '\r', is_array ? '}' : '\r') < first + added)
        *line_start = area->size;
    return area->size - *line_start <= INPUT_MAX_LINE ||
           input_fail_long_line(input, span_of_area(area), *line_start);
}

static bool fail_reading(const struct input *input, int error)
{
    return io_fail_system(input->io, "read", input->name, error);
}

static bool drain(struct input *input, int fd)
{
    struct io *io = input->io;
    size_t line_start = 0;
    char *step = malloc(STEP);
    bool ok = step || error_no_memory(&io->error);
    system_widen_pipe(fd);
    for (ssize_t got; ok && (got = read(fd, step, STEP)) != 0;) {
        if (got < 0)
            ok = io_may_retry(fd, false) || fail_reading(input, errno);
        else
            ok = area_append(&io->store, &input->file, step, (size_t)got, &io->error) &&
                 accept_bytes(input, &input->file, step, (size_t)got, &line_start);
    }
    free(step);
    area_fit(&io->store, &input->file);
    return ok;
}

static bool map(struct input *input, int fd)
{
    const struct stat *status = &input->file_status;
    /* Files under /proc claim to be empty, and standard input may be partly read. */
    return S_ISREG(status->st_mode) && status->st_size > 0 && lseek(fd, 0, SEEK_CUR) == 0 &&
           area_map(&input->io->store, &input->file, fd, (size_t)status->st_size);
}

bool raw_load(struct input *input)
{
    const char *path = input->spec->path;
    int fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_reading(input, errno);
    bool ok = fstat(fd, &input->file_status) == 0 || fail_reading(input, errno);
    if (ok && map(input, fd)) {
        input->fd = fd;
    } else {
        ok = ok && drain(input, fd);
        close(fd);
    }
    input->raw = span_of_area(&input->file);
    return ok;
}

void raw_close(struct input *input)
{
    if (input->file.kind == AREA_FILE)
        close(input->fd);
    area_free(&input->io->store, &input->file);
}

static bool fail_archive(struct input *input, enum compression compression,
                         enum codec_status status)
{
    const char *name = compression_name(compression);
    if (status == CODEC_NO_MEMORY)
        return error_no_memory(&input->io->error);
    input->needs_memory = status == CODEC_OVER_LIMIT;
    if (input->needs_memory)
        return error_set(&input->io->error, SSJOIN_ERROR_INPUT,
                         "%s: this %s archive needs a higher --max-memory to unpack", input->name,
                         name);
    input_fail_at(input, span_of_area(&input->unpacked), input->unpacked.size, "the ");
    error_append(&input->io->error, "%s archive is %s", name,
                 status == CODEC_MORE ? "cut off" : "damaged");
    return false;
}

static bool unpack(struct input *input, struct codec *codec, enum compression compression)
{
    struct area *out = &input->unpacked;
    const char *end = input->raw.bytes + input->raw.size;
    struct codec_buffers buffers = {.in = input->raw.bytes};
    size_t line_start = 0;
    for (;;) {
        if (!area_reserve(&input->io->store, out, STEP, &input->io->error))
            return false;
        const char *before = buffers.in;
        buffers.in_size = min64((size_t)(end - before), STEP);
        buffers.last = before + buffers.in_size == end;
        buffers.out = out->bytes + out->size;
        buffers.out_size = STEP;
        enum codec_status status = codec_step(codec, &buffers);
        size_t added = STEP - buffers.out_size;
        out->size += added;
        if (!accept_bytes(input, out, buffers.out - added, added, &line_start))
            return false;
        if (status == CODEC_END && buffers.in == end)
            return true;
        if (status > CODEC_END || (added == 0 && buffers.in == before))
            return fail_archive(input, compression, status);
    }
}

bool raw_unpack(struct input *input)
{
    enum compression compression = compression_of_bytes(input->raw.bytes, input->raw.size);
    if (compression == COMPRESSION_NONE)
        return true;
    input->compression = compression;
    struct codec *codec = codec_open_decoder(compression, input->io->decoder_memory);
    if (!codec)
        return error_no_memory(&input->io->error);
    bool ok = unpack(input, codec, compression);
    codec_close(codec);
    raw_close(input);
    area_fit(&input->io->store, &input->unpacked);
    input->raw = span_of_area(&input->unpacked);
    return ok;
}
