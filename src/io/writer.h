/* Buffered writing, from one thread or from several in order. Failures show in the output. */
#ifndef IO_WRITER_H
#define IO_WRITER_H

#include "outfile.h"

#include <string.h>

#define WRITER_CAPACITY (MIB / 4)

struct writer {
    struct outfile *output;
    char *bytes; /* this writer's buffer, then those of the other threads */
    size_t size;
    size_t threads;
    struct write_order *order; /* while several threads write */
    size_t slice;
    uint64_t *offset; /* in the file, if the slice has a place of its own */
    bool is_mapped;   /* `bytes` is that place itself */
};

typedef void writer_slice_fn(void *user, size_t slice, struct writer *writer);

bool writer_open(struct writer *writer, struct outfile *output);
void writer_close(struct writer *writer);
void writer_flush(struct writer *writer);

/* Formats slices 0 to count - 1 in parallel, and writes them in order. */
void writer_run(struct writer *writer, size_t count, writer_slice_fn *format, void *user);

/* The same for an output that has places and is still empty: slice i goes from offsets[i] to the
 * next, with no wait for the others. */
void writer_run_at(struct writer *writer, size_t count, const uint64_t *offsets,
                   writer_slice_fn *format, void *user);

void writer_put(struct writer *writer, const char *bytes, size_t size);

/* Space for up to `size` bytes, at most WRITER_CAPACITY. Pass their end to writer_advance. */
static inline char *writer_room(struct writer *writer, size_t size)
{
    if (WRITER_CAPACITY - writer->size < size)
        writer_flush(writer);
    return writer->bytes + writer->size;
}

static inline void writer_advance(struct writer *writer, const char *end)
{
    writer->size = (size_t)(end - writer->bytes);
}

static inline void writer_put_byte(struct writer *writer, char byte)
{
    *writer_room(writer, 1) = byte;
    writer->size++;
}

static inline void writer_put_string(struct writer *writer, const char *text)
{
    writer_put(writer, text, strlen(text));
}

#endif
