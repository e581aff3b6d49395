/* Narrows an index to the records that can matter to some queries. An ordinary join with those then
 * gives the answer that one with all would. */
#ifndef SSJOIN_INDEX_NARROW_H
#define SSJOIN_INDEX_NARROW_H

#include "index/host_postings.h"
#include "index/resident.h"
#include "platform/thread.h"

/* What an index works out for its searches, and keeps between them. Any threads may use it. */
struct narrower {
    struct rwlock lock; /* for the next two; never held while rows are delivered */
    struct frequencies *frequencies;
    struct host_postings postings;

    struct resident resident;
    _Atomic u64 waste; /* records that were joined, and that postings would have spared */
};

/* For a zeroed one. */
void narrower_init(struct narrower *narrower);
void narrower_free(struct narrower *narrower);

/* Gives a weighted search its vocabulary, and returns the frequencies that have it, for the caller
 * to release. Finishes the list, unless all records should be joined. */
struct frequencies *narrow(struct narrower *narrower, struct lookup *lookup,
                           struct shortlist *list);

#endif
