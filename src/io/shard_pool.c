#include "shard_pool.h"

#include "pipeline.h"
#include "platform/thread.h"

#define TEXT_THREAD_MEMORY (32 * MIB)    /* a quarter unpacks what zstd and xz write by default */
#define BINARY_THREAD_MEMORY (512 * MIB) /* a usual row group of Parquet */

void shard_pool_open(struct shard_pool *pool, const struct io *io, const struct listing *listing,
                     size_t most)
{
    uint64_t memory = io->max_memory / 2;
    uint64_t least = listing->has_binary ? BINARY_THREAD_MEMORY : TEXT_THREAD_MEMORY;
    most = pool->needs_all_memory ? 1 : min64(min64(most, system_cores()), IO_MAX_THREADS);
    pool->threads = clamp64(memory / least, 1, most);
    uint64_t share = memory / pool->threads;
    for (size_t i = 0; i < pool->threads; i++) {
        struct io *own = &pool->ios[i];
        *own = (struct io){.is_serial = true,
                           .denied = io->denied,
                           .plugin = io->plugin,
                           .on_shard = io->on_shard,
                           .user = io->user};
        io_open(own, share, io->store.directory);
        own->store.budget = pool->needs_all_memory ? share / 8 : share / 2;
        own->decoder_memory = pool->needs_all_memory ? share : share / 4;
    }
}

void shard_pool_close(struct shard_pool *pool)
{
    for (size_t i = 0; i < pool->threads; i++)
        io_close(&pool->ios[i]);
    pool->threads = 0;
}

bool shard_slot_read(struct shard_slot *slot, struct io *io, const struct input_spec *spec,
                     const struct shard *shard)
{
    slot->spec = *spec;
    slot->spec.path = strcmp(shard->path, "-") == 0 ? "./-" : shard->path;
    slot->spec.shard_name = shard->name;
    slot->input = (struct input){0};
    bool ok = input_read(&slot->input, io, &slot->spec) &&
              input_check_status(&slot->input, &shard->status, &slot->input.status);
    if (ok && io->on_shard)
        io->on_shard(io->user, shard->status.size);
    return ok;
}
