/* Runs a query whose tables are read. */
#ifndef SSJOIN_QUERY_EXECUTE_H
#define SSJOIN_QUERY_EXECUTE_H

#include "query/query.h"

struct row_sink {
    ssjoin_rows_fn *take; /* may be NULL */
    void *user;
    bool borrows;
};

/* The join, up to its outcome. */
bool execute_join(ssjoin_query *query, ssjoin_context *context, struct row_sink sink);

/* The change to an index, likewise. */
bool execute_commit(ssjoin_query *query, ssjoin_context *context);

#endif
