/* Some of a source's records, copied into a source of their own, with their blocks and values. */
#ifndef SSJOIN_EXEC_SUBSET_H
#define SSJOIN_EXEC_SUBSET_H

#include "answer/answer.h"

/* Starts zeroed, and points into itself. It can be made again, in the memory that it has. */
struct subset {
    struct source source;
    ssjoin_column values[2][SSJOIN_MAX_REQUIREMENTS];
    struct area columns[2][1 + SSJOIN_MAX_REQUIREMENTS];
    struct area keys;
};

/* Copies `left` records of `base`'s source, and unless it is NULL `right` ones as a second input.
 * Both have ids, in any order. A failure is left in the monitor. */
bool subset_make(struct subset *subset, const struct answer *base, struct pool *pool,
                 struct records left, const struct records *right);
void subset_free(struct subset *subset, struct store *store);

#endif
