/* Connects a spool that its device has kept, there. */
#ifndef SSJOIN_PARTITION_ROUNDS_H
#define SSJOIN_PARTITION_ROUNDS_H

#include "partition/connect.h"

/* Rounds take about `bytes`. Leaves failures in the device. */
void connect_in_rounds(struct connecting *connecting, struct device *device, u64 bytes);

#endif
