#include "writer.h"

#include "platform/memory.h"
#include "platform/thread.h"

#include <stdlib.h>

/* Writing is serial, and this many threads format faster than it goes. */
#define MAX_THREADS 6

struct write_order {
    const struct writer *parent;
    writer_slice_fn *format;
    void *user;
    struct mutex lock;
    struct condition passed;
    size_t slice; /* the one that may write */
    const uint64_t *offsets;
    size_t count;
    char *mapping;
};

bool writer_open(struct writer *writer, struct outfile *output)
{
    size_t affordable = output->io->max_memory / 32 / WRITER_CAPACITY;
    size_t threads = min64(min64(system_cores(), MAX_THREADS), affordable);
    if (threads == 0 || output->io->is_serial)
        threads = 1;
    *writer = (struct writer){
        .output = output, .bytes = malloc(threads * WRITER_CAPACITY), .threads = threads};
    return writer->bytes || error_no_memory(&output->io->error);
}

void writer_close(struct writer *writer)
{
    free(writer->bytes);
    writer->bytes = NULL;
}

void writer_flush(struct writer *writer)
{
    struct write_order *order = writer->order;
    if (order) {
        mutex_lock(&order->lock);
        while (order->slice != writer->slice)
            condition_wait(&order->passed, &order->lock);
        mutex_unlock(&order->lock);
    }
    if (writer->is_mapped) {
        writer->bytes += writer->size;
    } else if (writer->offset) {
        outfile_write_at(writer->output, writer->bytes, writer->size, *writer->offset);
        *writer->offset += writer->size;
    } else {
        outfile_write(writer->output, writer->bytes, writer->size);
    }
    writer->size = 0;
    store_trim(&writer->output->io->store);
}

void writer_put(struct writer *writer, const char *bytes, size_t size)
{
    while (size > 0) {
        char *room = writer_room(writer, 1);
        size_t part = min64(size, WRITER_CAPACITY - writer->size);
        writer_advance(writer, copy_bytes(room, bytes, part));
        bytes += part;
        size -= part;
    }
}

static void write_slice(void *user, size_t slice, size_t thread)
{
    struct write_order *order = user;
    struct writer writer = {.output = order->parent->output,
                            .bytes = order->parent->bytes + thread * WRITER_CAPACITY,
                            .order = order,
                            .slice = slice};
    if (!writer.output->failed)
        order->format(order->user, slice, &writer);
    writer_flush(&writer);
    mutex_lock(&order->lock);
    order->slice++;
    condition_broadcast(&order->passed);
    mutex_unlock(&order->lock);
}

void writer_run(struct writer *writer, size_t count, writer_slice_fn *format, void *user)
{
    struct write_order order = {.parent = writer,
                                .format = format,
                                .user = user,
                                .lock = MUTEX_INITIALIZER,
                                .passed = CONDITION_INITIALIZER};
    writer_flush(writer);
    io_run(writer->output->io, writer->threads, count, write_slice, &order);
    condition_destroy(&order.passed);
    mutex_destroy(&order.lock);
}

static void place_slice(void *user, size_t slice, size_t thread)
{
    const struct write_order *order = user;
    uint64_t offset = order->offsets[slice];
    struct writer writer = {.output = order->parent->output,
                            .bytes = order->parent->bytes + thread * WRITER_CAPACITY,
                            .offset = &offset};
    order->format(order->user, slice, &writer);
    writer_flush(&writer);
}

/* The first item cuts off what was reserved in vain, which takes as long as several slices. */
static void map_slice(void *user, size_t item, size_t thread)
{
    (void)thread;
    const struct write_order *order = user;
    struct outfile *output = order->parent->output;
    if (item == 0) {
        outfile_cut(output, order->offsets[order->count]);
        return;
    }
    order->format(
        order->user, item - 1,
        &(struct writer){output, order->mapping + order->offsets[item - 1], .is_mapped = true});
    /* Unmapping would do this on one thread. */
    uint64_t first = order->offsets[item - 1] / STORE_FAULT * STORE_FAULT;
    pages_drop(order->mapping + first, order->offsets[item] - first);
}

void writer_run_at(struct writer *writer, size_t count, const uint64_t *offsets,
                   writer_slice_fn *format, void *user)
{
    struct io *io = writer->output->io;
    struct write_order order = {writer, format,
                                user,   .offsets = offsets,
                                count,  outfile_map(writer->output, offsets[count])};
    if (order.mapping)
        io_run(io, IO_MAX_THREADS, count + 1, map_slice, &order);
    else
        io_run(io, writer->threads, count, place_slice, &order);
}
