/* Puts records in *components*, so that any two that match are in the same one. */
#ifndef SSJOIN_PARTITION_CONNECT_H
#define SSJOIN_PARTITION_CONNECT_H

#include "partition/spool.h"

struct connecting {
    struct spool *spool;
    u32 *parents; /* gets the first of each record's component */
    u32 records;
    /* Where more fingerprints of one key lead, all its records are connected untested. That keeps
     * the work here linear, and leaves the hard cases to the join. */
    u32 most_leads;
    double share; /* of the monitor's progress */
    u64 tests;    /* of two sketches; added to */
};

#define HOST_LEADS 16384U /* the most, for a spool on the host */

/* Takes a spool on the host. False if the monitor then has an error. */
bool connect_on_host(struct connecting *connecting, struct pool *pool, struct monitor *monitor);

#endif
