/* An index's sketches on a device, where the filter tests those of queries against them. */
#ifndef SSJOIN_LOOKUP_SIEVE_H
#define SSJOIN_LOOKUP_SIEVE_H

#include "lookup/catalog.h"
#include "lookup/shortlist.h"

#define SIEVE_BYTES (SKETCH_BYTES + 2 * sizeof(u32)) /* for each record, on the device */

/* Sketches by size. All from `classes - 1` tokens on may share the last class. */
struct lineup {
    u32 count;
    u32 classes;
    struct area words; /* the order of the records, and then where each class starts and ends */
};

/* Start it zeroed. */
struct sieve {
    struct keep keep;
    struct lineup lineup; /* of the index's first records */
    struct buffer *signatures;
    struct buffer *slacks;
    struct rule rule; /* that those are for */
    bool tensor;
};

/* Whether sketches can rule anything out. */
bool sieve_serves(const struct catalog *catalog, const struct question *question);

/* Offers every record that may match a query, unless the list runs out of room. Leaves failures in
 * the device. */
void sieve_search(struct sieve *sieve, const struct visitor *visitor,
                  const struct sketches *queries, struct shortlist *list);

void sieve_free(struct sieve *sieve, struct store *store);

#endif
