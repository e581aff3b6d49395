/* Numbers the blocks that the inputs' keys make. The numbers hold across units, so the host does
 * it. */
#ifndef SSJOIN_CORPUS_BLOCKS_H
#define SSJOIN_CORPUS_BLOCKS_H

#include "base/monitor.h"
#include "base/pool.h"
#include "base/store.h"
#include "corpus/source.h"

/* If the inputs have keys, fills source->blocks: records get the same number exactly if all their
 * keys agree (see key.h). Counts those with an empty key, and warns of two inputs whose keys hardly
 * ever agree. Leaves failures in the monitor. */
bool number_blocks(struct source *source, u32 fold, struct store *store, struct pool *pool,
                   struct monitor *monitor, u64 *empty_keys);

/* Likewise fills source->key_blocks, for each key by itself. Counts the records that have none. */
bool number_each_key(struct source *source, u32 fold, struct store *store, struct pool *pool,
                     struct monitor *monitor, u64 *empty_keys);

/* Fills source->blocks as if the folded text were one more key. */
bool number_copies(struct source *source, u32 fold, struct store *store, struct pool *pool,
                   struct monitor *monitor);

#endif
