/* An index's records as a reference with its postings, kept on a device for the accumulators. */
#ifndef SSJOIN_INDEX_POSTED_H
#define SSJOIN_INDEX_POSTED_H

#include "index/lookup.h"
#include "index/shortlist.h"

/* Start it zeroed. */
struct posted {
    struct keep keep;
    struct tokenization tokenization;
    struct version *version; /* whose rows they are */
    struct corpus corpus;
    struct postings postings;
    struct store store;
    u32 *members; /* on the host: where each set's start, and then the records */
};

/* About what it takes on the device. To build it takes twice that. */
u64 posted_bytes(const struct lookup *lookup);

bool posted_serves(const struct posted *posted, const struct lookup *lookup);

/* These two leave failures in the device. */
void posted_build(struct posted *posted, const struct lookup *lookup);

/* Offers those records, and perhaps a few more, unless the list runs out of room. */
void posted_search(const struct posted *posted, const struct lookup *lookup, struct wish wish,
                   struct shortlist *list);

void posted_free(struct posted *posted);

#endif
