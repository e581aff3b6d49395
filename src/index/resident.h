/* What an index keeps on a device between searches. One search at a time uses it. */
#ifndef SSJOIN_INDEX_RESIDENT_H
#define SSJOIN_INDEX_RESIDENT_H

#include "index/posted.h"
#include "index/sketch_filter.h"
#include "platform/thread.h"

/* Initialize the lock, and zero the rest. */
struct resident {
    struct mutex lock;
    struct sketch_filter filters[MAX_SEGMENTS]; /* by segment */
    struct posted posted;
};

/* Before any use of the device: drops what is out of date or takes too much of it, and tells the
 * worker the rest. */
void resident_settle(struct resident *resident, const struct lookup *lookup);

/* As scan_segment, if the device is the faster. False if it was not used, or only in part. */
bool resident_filter(struct resident *resident, const struct query_sketches *queries,
                     const struct lookup *lookup, u32 number, struct shortlist *list);

/* Whether it has postings for the search, which it may first build. */
bool resident_has_postings(struct resident *resident, const struct lookup *lookup, bool builds);

/* Offers the records of the wish. False if it could not. */
bool resident_search(struct resident *resident, const struct lookup *lookup, struct wish wish,
                     struct shortlist *list);

/* Leaves the lock. */
void resident_free(struct resident *resident);

#endif
