/* Postings on the host, for a few queries that sketches cannot serve: under TF-IDF, or with a low
 * threshold or none. They are in blocks of records, so a change to the index leaves most alone.
 *
 * Any change moves TF-IDF's weights, and with them every record's norm. Dot products are taken with
 * the present weights, but norms are renewed only once they may be far off. Until then a search
 * widens its bounds by that much. */
#ifndef SSJOIN_INDEX_HOST_POSTINGS_H
#define SSJOIN_INDEX_HOST_POSTINGS_H

#include "index/frequencies.h"
#include "index/lookup.h"
#include "index/shortlist.h"

/* Start it zeroed. Any threads may search it while none updates it. */
struct host_postings {
    struct version *version; /* that it was last updated for */
    struct tokenization tokenization;
    struct posting_block *blocks;
    size_t block_count;
    size_t capacity;
    u32 covered;                      /* records; any later ones are candidates of every query */
    struct frequency_changes changes; /* since the norms were taken */
    double drift;
};

/* Whether they could serve the search, within the index's memory. */
bool host_postings_suit(const struct lookup *lookup);

/* Whether they are for the search's tokens and records, so that an update has little to do. */
bool host_postings_related(const struct host_postings *postings, const struct lookup *lookup);

/* Under weights, `frequencies` are those of the search. */
bool host_postings_update(struct host_postings *postings, const struct frequencies *frequencies,
                          const struct lookup *lookup);

/* Offers the records of the wish, and a few more. */
bool host_postings_search(const struct host_postings *postings, const struct lookup *lookup,
                          struct wish wish, struct shortlist *list);

void host_postings_free(struct host_postings *postings);

#endif
