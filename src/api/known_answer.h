/* Joins whose answers are known, run through a device's real kernels. */
#ifndef SSJOIN_API_KNOWN_ANSWER_H
#define SSJOIN_API_KNOWN_ANSWER_H

#include "device/device.h"

/* For struct device_settings. Fails too if a kernel of the program has no check that runs it. */
prove_fn prove_program;

/* Reports the device and every check. */
bool self_test(struct device *device, const struct messenger *user, ssjoin_error *error);

#endif
