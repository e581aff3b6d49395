/* Has a worker make a spool, and connect it wherever it then lies. False if the monitor has an
 * error.
 */
#ifndef SSJOIN_EXEC_SPOOLING_H
#define SSJOIN_EXEC_SPOOLING_H

#include "exec/worker.h"
#include "partition/connect.h"

/* The most that a spool may take of the worker's device. */
struct room room_for(const struct worker *worker, u64 sketches);

/* As in struct connecting, for a spool on the device or on the host. */
u32 most_leads(const struct worker *worker, bool on_device);

u32 bin_bits_for(const struct worker *worker, u64 fingerprints, bool on_device);

/* Only a spool on the host is filled by the whole team. */
bool spool_records(struct team team, struct spool *spool, struct records records, double share);

bool connect_spool(struct worker *worker, struct connecting *connecting);

#endif
