/* Joins whose answers are known, run through a device's real kernels. */
#ifndef SSJOIN_API_KNOWN_ANSWER_H
#define SSJOIN_API_KNOWN_ANSWER_H

#include "device/device.h"

/* After a build from source: refuses a device that gives a wrong answer, turns off a tensor filter
 * that does, and caches the rest. */
bool prove_kernels(struct device *device, const struct messenger *user, ssjoin_error *error);

/* Reports the device and every check. */
bool self_test(struct device *device, const struct messenger *user, ssjoin_error *error);

#endif
