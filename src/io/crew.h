/* Threads that each take whole shards. A lane has its own io, with a share of the memory. */
#ifndef IO_CREW_H
#define IO_CREW_H

#include "input.h"
#include "listing.h"
#include "outfile.h"

/* Shards that are open at once. More than the lanes, so that small ones fill in beside large. */
#define CREW_SLOTS (4 * IO_MAX_THREADS)

struct crew_slot {
    struct input_spec spec;
    struct input input;
};

/* Starts zeroed. Large, and looked at by signal handlers, so it should be static. */
struct crew {
    /* May be NULL. Hears of the bytes on disk of each shard that a lane has read, on that lane. */
    void (*on_shard)(void *user, uint64_t bytes);
    void *user;
    size_t lanes;
    bool is_cramped; /* an archive needed more than a lane's share, so there is only one lane */
    struct io ios[IO_MAX_THREADS];
    struct outfile outputs[IO_MAX_THREADS];
    struct crew_slot slots[CREW_SLOTS];
};

/* Shares half of `io`'s memory among at most `most` lanes. They drop their warnings. */
void crew_open(struct crew *crew, const struct io *io, const struct listing *listing, size_t most);
void crew_close(struct crew *crew);

/* Reads a shard into a free slot, and fails if it is no longer as it was listed. Whether or not
 * this succeeds, input_free makes the slot free again. */
bool crew_read(const struct crew *crew, struct crew_slot *slot, struct io *lane,
               const struct input_spec *spec, const struct shard *shard);

#endif
