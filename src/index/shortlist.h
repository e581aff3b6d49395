/* The records of an index that may matter to a search. */
#ifndef SSJOIN_INDEX_SHORTLIST_H
#define SSJOIN_INDEX_SHORTLIST_H

#include "base/store.h"
#include "corpus/source.h"

/* Start it zeroed. Its arrays serve one search after another. */
struct shortlist {
    struct store *store;
    struct area marks; /* a bit for each record; all are clear between searches */
    struct area ids;
    u64 offers;
    u64 most; /* offers, beyond which it is not worth having */
};

bool shortlist_start(struct shortlist *list, u32 records, u64 most, ssjoin_error *error);

static inline void shortlist_offer(struct shortlist *list, u32 record)
{
    area_numbers(&list->marks)[record / 64] |= (u64)1 << record % 64;
    list->offers++;
}

static inline bool shortlist_has_room(const struct shortlist *list)
{
    return list->offers <= list->most;
}

/* Ends the search. Gives the records that were offered, rising, or with NULL forgets them. */
bool shortlist_finish(struct shortlist *list, struct records *records, ssjoin_error *error);

void shortlist_free(struct shortlist *list);

#endif
