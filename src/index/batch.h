/* The batches that an index took, so that a job that is run again can be told. A batch is known by
 * a hash of its rows in any order, and remembers which of them were added. */
#ifndef SSJOIN_INDEX_BATCH_H
#define SSJOIN_INDEX_BATCH_H

#include "index/version.h"

/* Appends what a segment stores of the batch. `chosen` is as in ssjoin_index_add. */
bool batch_describe(const struct row_source *batch, u32 width, const u8 *chosen, struct text *out,
                    const struct work *work);

/* As ssjoin_index_find_batch. */
bool batch_find(const struct version *version, const struct row_source *batch, u8 *chosen,
                bool *taken, const struct work *work);

static inline bool has_bit(const u8 *bits, u64 i)
{
    return bits[i / 8] >> i % 8 & 1;
}

#endif
