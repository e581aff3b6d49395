/* Has a worker make a pile, and relate it wherever it then lies. False if the monitor has an error.
 */
#ifndef SSJOIN_RUN_PILING_H
#define SSJOIN_RUN_PILING_H

#include "family/relate.h"
#include "run/worker.h"

/* The most that a pile may take of the worker's device. */
struct room room_for(const struct worker *worker, u64 cards);

/* As in struct relating, for a pile on the device or on the host. */
u32 most_leads(const struct worker *worker, bool on_device);

u32 bin_bits_for(const struct worker *worker, u64 clues);

bool pile_up(struct worker *worker, struct pile *pile, struct records records, double share);

bool relate_pile(struct worker *worker, struct relating *relating);

#endif
