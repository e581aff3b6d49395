/* Relates a pile that its device has kept, there. */
#ifndef SSJOIN_FAMILY_ROUNDS_H
#define SSJOIN_FAMILY_ROUNDS_H

#include "family/relate.h"

/* Rounds take about `bytes`. Leaves failures in the device. */
void relate_in_rounds(struct relating *relating, struct device *device, u64 bytes);

#endif
