#include "crew.h"

#include "base/system.h"
#include "pipeline.h"

#define TEXT_LANE_MEMORY (32 * MIB)     /* a quarter unpacks what zstd and xz write by default */
#define PARQUET_LANE_MEMORY (512 * MIB) /* Python, PyArrow and a usual row group */

void crew_open(struct crew *crew, const struct io *io, const struct listing *listing, size_t most)
{
    uint64_t memory = io->max_memory / 2;
    uint64_t least =
        listing_format(listing) == FORMAT_PARQUET ? PARQUET_LANE_MEMORY : TEXT_LANE_MEMORY;
    most = crew->is_cramped ? 1 : min64(min64(most, system_cores()), IO_MAX_THREADS);
    crew->lanes = clamp64(memory / least, 1, most);
    uint64_t share = memory / crew->lanes;
    for (size_t i = 0; i < crew->lanes; i++) {
        struct io *lane = &crew->ios[i];
        *lane = (struct io){.is_lane = true, .denied = io->denied};
        io_open(lane, share, io->store.directory);
        lane->store.budget = crew->is_cramped ? share / 8 : share / 2;
        lane->decoder_memory = crew->is_cramped ? share : share / 4;
    }
}

void crew_close(struct crew *crew)
{
    for (size_t i = 0; i < crew->lanes; i++)
        io_close(&crew->ios[i]);
    crew->lanes = 0;
}

bool crew_read(const struct crew *crew, struct crew_slot *slot, struct io *lane,
               const struct input_spec *spec, const struct shard *shard)
{
    slot->spec = *spec;
    slot->spec.path = strcmp(shard->path, "-") == 0 ? "./-" : shard->path;
    slot->spec.shard_name = shard->name;
    slot->input = (struct input){0};
    bool ok = input_read(&slot->input, lane, &slot->spec) &&
              input_check_status(&slot->input, &shard->status, &slot->input.file_status);
    if (ok && crew->on_shard)
        crew->on_shard(crew->user, (uint64_t)shard->status.st_size);
    return ok;
}
