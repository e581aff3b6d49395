/* Narrows an index to the records that can matter to some queries. An ordinary join with those then
 * gives the answer that one with all would. */
#ifndef SSJOIN_LOOKUP_NARROW_H
#define SSJOIN_LOOKUP_NARROW_H

#include "lookup/posted.h"
#include "lookup/sieve.h"

/* What an index keeps between searches. Set the shortlist's store, and zero the rest. */
struct narrower {
    struct shortlist shortlist;
    struct sieve sieve;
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
