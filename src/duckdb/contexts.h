/* Opening a device takes up to a second, so a context stays open for the next job. */
#ifndef SSJOIN_DUCKDB_CONTEXTS_H
#define SSJOIN_DUCKDB_CONTEXTS_H

#include "ssjoin.h"

struct lent_context {
    ssjoin_context *context;
    ssjoin_context_options options;
    uint32_t devices[];
};

/* NULL with an error. */
struct lent_context *context_borrow(const ssjoin_context_options *options, ssjoin_error *error);

/* `lent` may be NULL. */
void context_return(struct lent_context *lent);

#endif
