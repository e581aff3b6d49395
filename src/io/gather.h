/* Reads a dataset. Shards are read in parallel, and their columns are laid end to end. */
#ifndef IO_GATHER_H
#define IO_GATHER_H

#include "dataset.h"

/* Fills the rest of a listed dataset. `as_shards` makes even a lone file a shard, which it must be
 * to be written into a folder. */
bool dataset_read(struct dataset *dataset, struct io *io, struct crew *crew, bool as_shards);

#endif
