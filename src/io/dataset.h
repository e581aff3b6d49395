/* One side of a join: a lone file, or the shards of a folder or a pattern as if they were one.
 *
 * Of shards, only the wanted columns are kept. Whatever needs more reads a shard again. */
#ifndef IO_DATASET_H
#define IO_DATASET_H

#include "crew.h"

struct dataset {
    struct input_spec spec;
    struct listing listing;
    struct crew *crew; /* NULL if `all` is the lone file itself */
    struct input all;
    uint64_t *firsts; /* with a crew: the first record of each shard, and then the count */

    /* With a crew: the first shard that is not empty, and the first whose rows cannot follow that
     * one's in a single file, or NULL. */
    const struct shard *model;
    const struct shard *misfit;
};

/* Finds the files. `dataset` starts zeroed; always call dataset_free. */
bool dataset_list(struct dataset *dataset, struct io *io, const struct input_spec *spec);

void dataset_free(struct dataset *dataset);

/* The shard that holds a record, and the record's number in it, from 0. */
const struct shard *dataset_locate(const struct dataset *dataset, uint64_t record, uint64_t *row);

/* Fails with "FILE, line N: PROBLEM". */
bool dataset_fail_record(const struct dataset *dataset, uint64_t record, const char *problem);

/* Reads a shard again, into the slot of a lane of the open crew, for its rows and not its values.
 * Call input_free whether or not this succeeds. */
bool dataset_reread(const struct dataset *dataset, size_t shard, size_t lane);

#endif
