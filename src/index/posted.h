/* An index's records as a reference with its postings, kept on a device for the accumulators. */
#ifndef SSJOIN_INDEX_POSTED_H
#define SSJOIN_INDEX_POSTED_H

#include "index/catalog.h"
#include "index/shortlist.h"

/* Start it zeroed. */
struct posted {
    struct keep keep;
    struct tokenization tokenization;
    u32 count; /* of the index's records, when it was built */
    struct corpus corpus;
    struct postings postings;
    u32 *members; /* on the host: where each set's start, and then the records */
};

/* What to find for each query. */
struct wish {
    struct rule rule;
    u32 top;          /* 0: all that reach the threshold */
    bool with_copies; /* a set counts once towards that, and all its records are wanted */
};

/* About what it takes on the device. To build it takes twice that. */
u64 posted_bytes(const struct catalog *catalog, const struct question *question);

bool posted_serves(const struct posted *posted, const struct visitor *visitor);

/* These two leave failures in the device. */
void posted_build(struct posted *posted, const struct visitor *visitor);

/* Offers those records, and perhaps a few more, unless the list runs out of room. */
void posted_search(const struct posted *posted, const struct visitor *visitor, struct wish wish,
                   struct shortlist *list);

void posted_free(struct posted *posted, struct store *store);

#endif
