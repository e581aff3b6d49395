/* Blocking keys. */
#ifndef SSJOIN_JOIN_KEYS_H
#define SSJOIN_JOIN_KEYS_H

#include "join/job.h"

/* Fills job->keys, if the inputs have keys: records get the same number exactly if all their keys
 * agree after folding. The numbers hold across units, so the host makes them. */
bool number_keys(struct job *job);

#endif
