/* Narrows an index to the records that can matter to some queries. An ordinary join with those then
 * gives the answer that one with all would. */
#ifndef SSJOIN_INDEX_NARROW_H
#define SSJOIN_INDEX_NARROW_H

#include "index/posted.h"
#include "index/sketch_filter.h"

/* What an index keeps between searches. Set the shortlist's store, and zero the rest. */
struct narrower {
    struct shortlist shortlist;
    struct sketch_filter sketch_filter;
    struct posted posted;
    u64 waste; /* records that were joined, and that postings would have spared */
};

/* Drops what is on another device or takes too much of this one, and tells the worker the rest. */
void narrower_settle(struct narrower *narrower, const struct visitor *visitor);

/* Returns a list that lasts until the next call, or with no ids, all records. Leaves failures in
 * the monitor. A weighted question's frequencies have been counted. */
struct records narrow(struct narrower *narrower, const struct visitor *visitor);

void narrower_free(struct narrower *narrower);

#endif
