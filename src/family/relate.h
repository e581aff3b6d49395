/* Puts records in *families*, so that any two that match are in the same one. */
#ifndef SSJOIN_FAMILY_RELATE_H
#define SSJOIN_FAMILY_RELATE_H

#include "family/pile.h"

struct relating {
    struct pile *pile;
    u32 *parents; /* gets the first of each record's family */
    u32 records;
    /* Where more clues of one key lead, all its records are related untested. That keeps the work
     * here linear, and leaves the hard cases to the join. */
    u32 most_leads;
    double share; /* of the monitor's progress */
    u64 tests;    /* of two cards; added to */
};

#define HOST_LEADS 16384U /* the most, for a pile on the host */

/* Takes a pile on the host. False if the monitor then has an error. */
bool relate(struct relating *relating, struct pool *pool, struct monitor *monitor);

#endif
