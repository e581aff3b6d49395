/* Some of a source's records, copied into a source of their own, with their blocks and values. */
#ifndef SSJOIN_EXEC_SUBSET_H
#define SSJOIN_EXEC_SUBSET_H

#include "answer/answer.h"

/* Points into itself. */
struct subset {
    struct source source;
    struct store *store;
    ssjoin_column values[2][SSJOIN_MAX_REQUIREMENTS];
    void *arrays[2 * (1 + SSJOIN_MAX_REQUIREMENTS) + 2];
    u32 array_count;
};

/* Copies `left` records of `base`'s source, and unless it is NULL `right` ones as a second input.
 * Both have ids, in any order. Free it even after a failure, which is left in the monitor. */
bool subset_make(struct subset *subset, const struct answer *base, struct pool *pool,
                 struct records left, const struct records *right);
void subset_free(struct subset *subset);

#endif
