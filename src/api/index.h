/* What the public functions of indexes share. */
#ifndef SSJOIN_API_INDEX_H
#define SSJOIN_API_INDEX_H

#include "api/run.h"
#include "index/catalog.h"
#include "index/narrow.h"
#include "platform/thread.h"

/* What an index and its snapshots have in common. */
struct shared_index {
    atomic_uint users;
    struct catalog catalog;
    struct narrower narrower;
    char *temp_dir;
    ssjoin_index_info settings;
};

struct ssjoin_index {
    struct shared_index *shared;
    struct version *pinned; /* of a snapshot */

    /* What ssjoin_index_describe last handed out. */
    struct mutex describing;
    struct version *described;
    ssjoin_input records;
    ssjoin_index_info info;
};

/* What the index holds now, prepared, for the caller to release. NULL on failure. */
struct version *index_version(const ssjoin_index *index, ssjoin_error *error);

/* Takes the turn to write, unless it fails. End it with `conclude_writing` in any case. */
struct catalog *start_writing(ssjoin_index *index, ssjoin_error *outcome);
ssjoin_status conclude_writing(struct catalog *catalog, const ssjoin_error *outcome,
                               ssjoin_error *error);

/* Copies a call's options, and gives them the index's tokenization. */
bool read_index_options(const ssjoin_index *index, ssjoin_options *given,
                        const ssjoin_options *options, ssjoin_error *error);

/* The question of a call that asks none: only the limits and the progress count. */
bool read_limits(struct question *question, const ssjoin_options *given, ssjoin_error *error);

/* Reads a call's records, which have the index's keys and so many values. */
bool read_index_input(const struct catalog *catalog, struct source *source,
                      const ssjoin_input *input, u32 values, struct pool *pool,
                      ssjoin_error *error);

#endif
