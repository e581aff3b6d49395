/* What all the file handling of one run shares: its memory, its threads and its way to complain. */
#ifndef IO_IO_H
#define IO_IO_H

#include "base/pool.h"
#include "base/span.h"
#include "base/store.h"
#include "platform/file.h"

#define IO_MAX_THREADS 16
#define IO_QUOTE(text) #text
#define IO_TEXT(macro) IO_QUOTE(macro)

/* For an io without a plugin. */
#define PLUGIN_ADVICE                                                                              \
    "Parquet, Delta and .xlsx need the ssjoin-cl command that comes with the Python package; "     \
    "install that with `pip install .` in the source folder"

struct io {
    ssjoin_error error;
    struct messenger messenger;
    uint64_t max_memory;
    uint64_t decoder_memory; /* the most that unpacking an archive may take */
    unsigned denied; /* the permissions that new files and folders lack, since an input does */
    struct store store;
    struct pool *pool; /* NULL until a loop needs it */
    bool is_serial;    /* one of several that work at once, so it starts no threads */
    const struct file_plugin *plugin; /* may be NULL */
    /* May be NULL. Hears of the bytes on disk of each shard that was read, on any thread. */
    void (*on_shard)(void *user, uint64_t bytes);
    void *user;
};

/* Shares `max_memory` out. `io` starts zeroed, but for its messenger and its plugin. */
void io_open(struct io *io, uint64_t max_memory, const char *temp_dir);
void io_close(struct io *io);

#define io_warn(io, ...) message(&(io)->messenger, SSJOIN_MESSAGE_WARNING, __VA_ARGS__)

/* Fails with "cannot VERB NAME: " and the reason for an errno. */
bool io_fail_system(struct io *io, const char *verb, const char *name, int number);

/* pool_run_lanes, on at most IO_MAX_THREADS threads. */
void io_run(struct io *io, size_t threads, size_t count, pool_lane_fn *fn, void *context);

/* How many threads should share a pass over `size` bytes. */
size_t io_threads_for(const struct io *io, size_t size);

/* The new bytes are not set. */
static inline bool io_lengthen(struct io *io, struct area *area, size_t size)
{
    if (!area_reserve(&io->store, area, size - area->size, &io->error))
        return false;
    area->size = size;
    return true;
}

static inline struct span span_of_area(const struct area *area)
{
    return (struct span){area->bytes ? area->bytes : "", area->size};
}

static inline const char *io_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
