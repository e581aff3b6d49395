/* Takes an input from a path to the columns that the library joins.
 *
 *     file -> raw.c -> raw bytes -> encoding.c -> UTF-8 text -> lines.c, csv.c or jsonl.c
 *
 * Parquet goes from raw.c to parquet.c. A stage that has nothing to change hands its bytes on
 * without a copy. */
#ifndef IO_PIPELINE_H
#define IO_PIPELINE_H

#include "input.h"

/* `input` starts zeroed. Call input_free whether or not this succeeds. */
bool input_read(struct input *input, struct io *io, const struct input_spec *spec);

/* The same for bytes in memory, which must outlive the input. */
bool input_parse(struct input *input, struct io *io, const struct input_spec *spec,
                 struct span bytes);

/* Frees what the results do not need. Fails if the file has changed. */
bool input_keep_only_results(struct input *input);

void input_free(struct input *input);

#endif
