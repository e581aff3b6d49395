/* From a path to raw bytes: maps a file or drains a pipe, and decompresses. */
#include "codec.h"
#include "platform/file.h"
#include "scan.h"
#include "stages.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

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
    pipe_widen(fd);
    for (int64_t got; ok && (got = file_read(fd, step, STEP)) != 0;) {
        if (got < 0)
            ok = fail_reading(input, errno);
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
    const struct file_status *status = &input->status;
    /* Files under /proc claim to be empty, and standard input may be partly read. */
    return status->kind == KIND_REGULAR && status->size > 0 && file_is_at_start(fd) &&
           area_map(&input->io->store, &input->file, fd, (size_t)status->size);
}

bool raw_load(struct input *input)
{
    const char *path = input->spec->path;
    int fd = strcmp(path, "-") == 0 ? file_duplicate(STANDARD_INPUT) : file_open(path, ACCESS_READ);
    if (fd < 0)
        return fail_reading(input, errno);
    bool ok = file_status_of(fd, &input->status) || fail_reading(input, errno);
    if (ok && map(input, fd)) {
        input->fd = fd;
    } else {
        ok = ok && drain(input, fd);
        file_close(fd);
    }
    input->raw = span_of_area(&input->file);
    return ok;
}

void raw_close(struct input *input)
{
    if (input->file.kind == AREA_FILE)
        file_close(input->fd);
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
