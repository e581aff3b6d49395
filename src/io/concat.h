/* Reads text shards in parallel, and lays their columns end to end. */
#ifndef IO_CONCAT_H
#define IO_CONCAT_H

#include "shard_pool.h"

struct shard_layout {
    uint64_t *firsts; /* the first record of each shard, and then the count */
    /* The first shard that is not blank, and the first whose rows cannot follow that one's in a
     * single file. Each may be NULL. */
    const struct shard *model;
    const struct shard *different;
};

/* Fills the columns of `all`, which has only its io, spec and name. */
bool concat_shards(struct input *all, struct shard_layout *layout, const struct listing *listing,
                   struct shard_pool *pool);

#endif
