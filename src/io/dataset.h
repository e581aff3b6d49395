/* One side of a join: a lone file, or the shards of a folder or a pattern as if they were one.
 *
 * Of shards, only the wanted columns are kept. Whatever needs more reads a shard again. */
#ifndef IO_DATASET_H
#define IO_DATASET_H

#include "concat.h"

struct dataset {
    struct input_spec spec;
    struct listing listing;
    struct input all;
    struct shard_layout layout;
    struct shard_pool *pool;        /* NULL if `all` is the lone file itself */
    struct plugin_input *plugged;   /* if the io's plugin reads it; `all` then has no columns */
    struct ArrowArrayStream stream; /* until dataset_table takes it */
    const char **paths;
    uint64_t memory;
};

/* Finds the files. `dataset` starts zeroed and must not move; always call dataset_free. */
bool dataset_list(struct dataset *dataset, struct io *io, const struct input_spec *spec);

/* Reads a listed dataset, and keeps a pointer to the names. `as_shards` makes even a lone file a
 * shard, which it must be to be written into a folder. */
bool dataset_read(struct dataset *dataset, const ssjoin_columns *columns, bool as_shards);

/* Describes a dataset that was read, and moves its one stream to `stream`. Text gives a column of
 * large strings for each wanted name that it has, named as it was asked for. If all columns or the
 * only one are wanted, they keep their own names. The stream borrows the dataset's memory. */
void dataset_table(struct dataset *dataset, ssjoin_table *table, struct ArrowArrayStream *stream);

void dataset_free(struct dataset *dataset);

/* Before the process ends: gives up the pages of its text on all threads, where the system would
 * take one. Nothing may read it afterwards. */
void dataset_abandon(const struct dataset *dataset);

/* Makes the io's plugin read a dataset too, if it has not, so that it can give whole rows. */
bool dataset_share(struct dataset *dataset);

/* Fails if a file that is read in place has changed, since the answer may then be wrong. */
bool dataset_check_unchanged(const struct dataset *dataset);

/* Fails with "FILE, line N: PROBLEM". */
bool dataset_fail_record(const struct dataset *dataset, uint64_t record, const char *problem);

/* Reads a text shard again, into the slot of a thread of the open pool, for its rows and not its
 * values. Call input_free whether or not this succeeds. */
bool dataset_reread(const struct dataset *dataset, size_t shard, size_t thread);

/* For signal handlers: the name of the file that is mapped at an address, or NULL. */
const char *dataset_file_at(const struct dataset *dataset, const void *address);

/* Likewise: removes what the shards that are being written would leave behind. */
void dataset_discard_drafts(const struct dataset *dataset);

#endif
