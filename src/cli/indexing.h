/* The command's use of an index: as RIGHT, as the place for an input's rows, and described. */
#ifndef CLI_INDEXING_H
#define CLI_INDEXING_H

#include "intent.h"
#include "io/dataset.h"

/* Loads the intent's index, and refuses the options that contradict it. */
bool indexing_load(ssjoin_index **index, const struct intent *intent, struct io *io);

/* Before a listed input is read: gives it the index's names where it has none of its own, and tells
 * the requirements their columns. */
bool indexing_adapt(const ssjoin_index *index, struct intent *intent, struct dataset *input,
                    struct io *io);

/* Makes a zeroed `right` stand for the index, in output. */
void indexing_present(const ssjoin_index *index, const struct intent *intent,
                      const struct dataset *left, struct dataset *right);

/* Makes an empty index that fits the input. */
bool indexing_create(ssjoin_index **index, const struct intent *intent, const struct input *input);

/* The input as that index takes it. `values` gets its further columns. */
ssjoin_input indexing_records(const struct input *input, ssjoin_column values[INPUT_MAX_NAMES + 1]);

bool indexing_print_info(const struct intent *intent, struct io *io);

/* The most of the command's memory that an index holds. */
static inline uint64_t indexing_memory(const struct io *io)
{
    return io->max_memory / 4;
}

#endif
