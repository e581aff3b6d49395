#include "fixture.h"

void capture_open(struct capture *capture)
{
    *capture = (struct capture){0};
    io_open(&capture->io, 1024 * MIB, NULL);
    int fd = temp_file_open(capture->io.store.directory, &capture->io.error);
    capture->output = (struct outfile){.io = &capture->io, .kind = OUTFILE_STREAM, .fd = fd};
    assert_true(capture->output.fd >= 0);
    assert_true(writer_open(&capture->writer, &capture->output));
}

struct span capture_take(struct capture *capture)
{
    writer_flush(&capture->writer);
    struct file_status status;
    assert_true(file_status_of(capture->output.fd, &status));
    size_t size = status.size;
    char *bytes = calloc(size + 1, 1);
    assert_int_equal(file_read_at(capture->output.fd, bytes, size, 0), size);
    writer_close(&capture->writer);
    outfile_close(&capture->output);
    io_close(&capture->io);
    return (struct span){bytes, size};
}

void capture_expect(struct capture *capture, struct span expected)
{
    struct span written = capture_take(capture);
    if (written.size != expected.size || memcmp(written.bytes, expected.bytes, written.size) != 0)
        fail_msg("wrote <%.300s>, not <%.300s>", written.bytes, expected.bytes);
    free((char *)written.bytes);
}

struct span repeat(const char *head, const char *middle, size_t times, const char *tail)
{
    size_t step = strlen(middle);
    size_t size = strlen(head) + step * times + strlen(tail);
    char *bytes = malloc(size + 1);
    char *body = copy_bytes(bytes, head, strlen(head));
    memcpy(body, middle, times ? step : 0);
    for (size_t done = step; done < step * times; done *= 2)
        memcpy(body + done, body, min64(done, step * times - done));
    memcpy(body + step * times, tail, strlen(tail) + 1);
    return (struct span){bytes, size};
}
