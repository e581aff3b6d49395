/* Reads a dataset's shards in parallel, and lays their columns end to end. */
#ifndef IO_GATHER_H
#define IO_GATHER_H

#include "dataset.h"

/* Fills `all`, `firsts`, `model` and `misfit`. */
bool gather_shards(struct dataset *dataset);

#endif
