/* The candidates of a search: pairs of a query and a record, which include all that matter. */
#ifndef SSJOIN_INDEX_SHORTLIST_H
#define SSJOIN_INDEX_SHORTLIST_H

#include "base/sort.h"
#include "index/version.h"

/* Start it zeroed. */
struct shortlist {
    atomic_flag busy;
    atomic_bool overflowed; /* or memory ran out; a whole join needs none of this */
    u64 most;               /* pairs, beyond which it is not worth having */
    /* The record and the query. Once it is finished: the query and the record's place in `records`,
     * by both. */
    struct keyed *pairs;
    size_t count;
    size_t capacity;

    struct record_list records; /* once it is finished: the live ones, rising */
    u32 *rows;                  /* and theirs; else NULL */
};

/* Forgets all pairs. */
void shortlist_start(struct shortlist *list, u64 most);

/* Any threads may offer at once, but each pair only once. */
void shortlist_offer(struct shortlist *list, u32 query, u32 record);

/* False if it has overflowed. */
bool shortlist_finish(struct shortlist *list, const struct version *version, struct pool *pool);

void shortlist_free(struct shortlist *list);

#endif
