/* Gives batches that one thread pushes to another that pulls them, as an Arrow stream. */
#ifndef SSJOIN_QUERY_STREAM_H
#define SSJOIN_QUERY_STREAM_H

#include "query/execute.h"

/* Does all of a query that is left, and leaves any failure in it. */
typedef void produce_fn(ssjoin_query *query, ssjoin_context *context, struct row_sink sink);

/* Starts `produce` on a thread, which the stream's end or its release waits for. */
bool stream_start(ssjoin_query *query, ssjoin_context *context, produce_fn *produce,
                  struct ArrowArrayStream *stream);

#endif
