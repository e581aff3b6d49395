/* A query's change to an index. With a file of its own, it is one transaction:
 *
 *     begin, the search, stage, the client delivers the result, commit
 *
 * so that runs take turns, a refused row stops the run before any is delivered, and the file
 * changes last. The client's own index changes only at the commit. `limits` has the memory and the
 * progress.
 */
#ifndef SSJOIN_QUERY_STORING_H
#define SSJOIN_QUERY_STORING_H

#include "query/query.h"

/* Once the table is read. Fails for a batch that the index already took, unless it is replayed:
 * then it fills in the selection. */
bool storing_begin(ssjoin_query *query);

/* The left side's rows, or those that are selected. */
bool storing_stage(ssjoin_query *query, ssjoin_context *context, const ssjoin_options *limits);
bool storing_commit(ssjoin_query *query, ssjoin_context *context, const ssjoin_options *limits);

/* After a failure: lets other runs have their turn. */
void storing_abandon(ssjoin_query *query);

#endif
