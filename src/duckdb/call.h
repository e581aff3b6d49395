/* A macro's call, as a statement passes it to each of its functions: a list of strings. The first
 * two name the tables, of which the second may be empty. The others are NAME or NAME=VALUE. */
#ifndef SSJOIN_DUCKDB_CALL_H
#define SSJOIN_DUCKDB_CALL_H

#include "base/text.h"
#include "duckdb/api.h"

/* Starts zeroed. */
struct call {
    struct text tables[2];
    const char *column; /* if it is set, that option is too */
    ssjoin_query *query;
    const ssjoin_request *request;
};

/* Makes its checked query, from the function's first argument. */
bool call_read(struct call *call, struct scalar_call *scalar);

/* Binds it to copies of its tables. From argument `first` on, each has a null of its rows' type,
 * and a list of those rows with at least the columns that the query reads. */
bool call_bind(struct call *call, struct scalar_call *scalar, idx_t first,
               struct ArrowSchema *result);

/* Moves the schema and the batch, even if it fails. */
bool call_bind_arrow(struct call *call, struct ArrowSchema schemas[2], struct ArrowArray batches[2],
                     struct ArrowSchema *result, ssjoin_error *error);

static inline u32 call_tables(const struct call *call)
{
    return 1 + (call->tables[1].length > 0);
}

void call_free(struct call *call);

/* SQL has no warnings, so they go to standard error. */
void print_warning(void *user, ssjoin_message_kind kind, const char *text);

/* (call, side, name, number from 1): whether the query may read this column. */
bool sql_reads(struct scalar_call *scalar);

/* (null of a table's rows, name): the table's own name for that column, or OWN "row" if it has
 * none. */
bool sql_column(struct scalar_call *scalar);

#endif
