#include "io.h"

#include "platform/process.h"

void io_open(struct io *io, uint64_t max_memory, const char *temp_dir)
{
    io->max_memory = max_memory;
    /* The join has not begun, so a decoder may have most of its share. */
    io->decoder_memory = max_memory / 8 * 5;
    io->store.budget = max_memory / 4;
    io->store.window = max_memory / 16;
    io->store.directory = temp_dir ? temp_dir : system_temp_folder();
}

void io_close(struct io *io)
{
    pool_destroy(io->pool);
    io->pool = NULL;
}

bool io_fail_system(struct io *io, const char *verb, const char *name, int number)
{
    char reason[ERROR_REASON_SIZE];
    return error_set(&io->error, SSJOIN_ERROR_IO, "cannot %s %s: %s", verb, name,
                     error_reason(number, reason));
}

void io_run(struct io *io, size_t threads, size_t count, pool_lane_fn *fn, void *context)
{
    if (!io->pool && !io->is_serial && threads > 1 && count > 1)
        io->pool = pool_create(IO_MAX_THREADS);
    pool_run_lanes(io->pool, min64(threads, pool_size(io->pool)), count, fn, context);
}

size_t io_threads_for(const struct io *io, size_t size)
{
    size_t worthwhile = size / (2 * STORE_STRIDE);
    if (io->store.paged)
        worthwhile = min64(worthwhile, io->store.window / (2 * STORE_HUGE_PAGE));
    return max64(worthwhile, 1);
}
