/* Turns a join's rows into Arrow batches of the result's columns. These return false if memory ran
 * out, and leave a batch to be released even then. */
#ifndef SSJOIN_QUERY_BATCH_H
#define SSJOIN_QUERY_BATCH_H

#include "query/query.h"

struct row_range {
    const ssjoin_batch *rows;
    size_t first;
    size_t count;
    const u32 *sizes; /* of the clusters, by their first record, if those are asked for */
    bool may_borrow;  /* from `rows` */
};

/* Lowers the range's count to what makes a batch of a moderate size, and makes that. */
bool batch_of_rows(ssjoin_query *query, struct row_range *range, struct ArrowArray *batch);

bool batch_of_bands(ssjoin_query *query, const ssjoin_summary *summary, struct ArrowArray *batch);

#endif
