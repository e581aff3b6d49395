/* The steps by which a cluster finds components, and what else only Dask and SQL need. This header
 * is not installed, and the shared library does not have its function. The bytes that pass between
 * the steps hold for one version of the library. */
#ifndef SSJOIN_STEPS_H
#define SSJOIN_STEPS_H

#include "ssjoin.h"

typedef enum ssjoin_step_kind {
    /* The records are a sample, one in `number`, of an input of `count` parts. Gives a recipe, or
     * nothing if pairs of parts would be faster. */
    SSJOIN_STEP_SAMPLE,
    /* Takes that recipe, and records from position `number` on. Gives `count` packets, of which
     * those past the 4,096th are empty. */
    SSJOIN_STEP_SPLIT,
    /* Takes no records, and everyone's packet of one number, end to end. Gives pairs of 64-bit
     * positions, which connect any two records that match and have a fingerprint there. */
    SSJOIN_STEP_CONNECT
} ssjoin_step_kind;

typedef struct ssjoin_step {
    ssjoin_step_kind kind;
    uint64_t number;
    uint32_t count;
    const void *bytes;
    size_t size;
    /* Gets the options' `user`. Returns 0 to go on. */
    int (*on_bytes)(void *user, const void *bytes, size_t size);
} ssjoin_step;

ssjoin_status ssjoin_run_step(ssjoin_context *context, const ssjoin_step *step,
                              const ssjoin_input *records, const ssjoin_options *options,
                              ssjoin_error *error);

/* Comes before binding. Each table holds some rows of an input, at these positions in it, which
 * must last as long as the query; NULL is all of them. Positions in the result, and a table's
 * `file_starts`, are then those of the input, and tokens are spelled the same in every such query.
 *
 * The result's rows end with "ssjoin.position" and "ssjoin.partner", the positions of their two
 * records. A field that describes one record has the metadata "ssjoin.side", 0 or 1, and one
 * that repeats a column of its table has that name as "ssjoin.column". */
void ssjoin_query_as_parts(ssjoin_query *query, const uint64_t *left, const uint64_t *right);

/* The child of a table that a query would take a name for. *depth is 0 if there is none, and above
 * 1 if the name leads to a member within it. Fails only for lack of memory. */
ssjoin_status ssjoin_find_column(const struct ArrowSchema *table, const char *name, uint32_t *child,
                                 uint32_t *depth);

/* The call of ssjoin_run that a query comes to. */
typedef struct ssjoin_call {
    ssjoin_input inputs[2];
    uint32_t input_count;
    ssjoin_options options;
    /* For each column of `prefer` that has a value, the first left row with one. Parts whose such
     * rows can be ordered together can be ordered together. */
    const uint64_t *preferred_rows;
    uint32_t preferred_count;
} ssjoin_call;

/* Reads a bound query's tables. The call lasts as long as the query. Copies of it serve for steps,
 * sizes and frequencies, and the query runs with any `frequencies` that it is given. */
ssjoin_status ssjoin_query_call(ssjoin_query *query, ssjoin_call **call, ssjoin_error *error);

#endif
