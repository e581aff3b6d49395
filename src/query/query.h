/* A query, as its steps share it:
 *
 *     arguments.c   each option's values
 *     plan.c        what they come to together; remembered.c adds an index's
 *     naming.c      the columns that each side is asked for; indexing.c adds an index's
 *     bind.c        those columns in the tables' schemas, found by column_path.c
 *     token_sets.c  columns of lists
 *     read.c        their values as strings; prefer.c orders the rows
 *     execute.c     the join, whose rows batch.c gives the columns of result.c; outcome.c sums up
 *     labels.c      what a link is told; report.c gathers what its user is shown
 *     stream.c      the same on a thread
 *     storing.c     the change to an index */
#ifndef SSJOIN_QUERY_QUERY_H
#define SSJOIN_QUERY_QUERY_H

#include <stdatomic.h>

#include "base/text.h"
#include "query/side.h"
#include "ssjoin_steps.h"

enum query_stage {
    QUERY_NEW,
    QUERY_CHECKED,
    QUERY_NAMED,
    QUERY_BOUND,
    QUERY_READ,
    QUERY_ENDED,
    QUERY_COMMITTED
};

/* The labels as they were read. */
struct label_table {
    struct text name;
    struct text cells;
    struct text ends; /* 64-bit offsets in those */
    u64 count;
    bool has_numbers[2]; /* see record_number_names */
};

struct ssjoin_query {
    ssjoin_client client;
    struct query_plan plan;
    enum query_stage stage;
    ssjoin_error error; /* the first that a step had, which every later one repeats */
    atomic_bool is_cancelled;

    ssjoin_index **index; /* the caller's, or `own_index` */
    ssjoin_index *own_index;
    struct text supplied; /* the options that it has added, for people */
    u64 changed;          /* records that it was given, or lost */

    struct side sides[2];
    bool has_parts; /* see ssjoin_query_as_parts */
    bool has_token_sets;
    bool tokens_are_ids; /* and not written as words */
    struct store store;
    struct pool *pool;
    ssjoin_column keys[2][SSJOIN_MAX_NAMES];
    ssjoin_column values[2][SSJOIN_MAX_REQUIREMENTS];
    u64 preferred_rows[MAX_PREFERENCES];
    ssjoin_call call;
    struct label_table labels;

    struct result *result;
    u8 *selection;
    bool has_partner; /* some row so far has a right record */
    ssjoin_outcome outcome;
    struct text words[4]; /* that the outcome points to */
    struct text page;     /* likewise */
};

static inline bool query_ok(const ssjoin_query *query)
{
    return query->error.status == SSJOIN_OK;
}

/* The side that has a pair's right records. */
static inline const struct side *right_side(const ssjoin_query *query)
{
    return &query->sides[plan_has_right(&query->plan)];
}

/* For a loop over so many rows; NULL where one thread is as fast. */
struct pool *query_pool(ssjoin_query *query, u64 rows);

/* For a pass over the columns of either side. */
struct paging query_paging(const ssjoin_query *query, bool is_scattered);

/* Tells the client, and fails once the query is cancelled. Not from the join's own callbacks. */
bool query_progress(ssjoin_query *query, const char *phase);

#endif
