/* The memory that this process may use: the machine's, or less under a control group's limit, as in
 * a container or a batch job. */
#ifndef SSJOIN_BASE_MACHINE_H
#define SSJOIN_BASE_MACHINE_H

#include <stdint.h>

/* In bytes, as of the first call. */
uint64_t machine_memory(void);

/* The least limit on the way from the groups that `listing` names (as /proc/self/cgroup does) up to
 * `root`, or UINT64_MAX. `listing` may be NULL. */
uint64_t control_group_limit(const char *root, const char *listing);

#endif
