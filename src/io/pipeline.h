/* Takes a text file from its path to its columns.
 *
 *     file -> raw.c -> raw bytes -> decode.c -> UTF-8 text -> lines.c, csv.c or jsonl.c
 *
 * A stage that has nothing to change hands its bytes on without a copy. */
#ifndef IO_PIPELINE_H
#define IO_PIPELINE_H

#include "input.h"

/* `input` starts zeroed. Call input_free whether or not this succeeds. */
bool input_read(struct input *input, struct io *io, const struct input_spec *spec);

/* The same for bytes in memory, which must outlive the input. */
bool input_parse(struct input *input, struct io *io, const struct input_spec *spec,
                 struct span bytes);

/* Frees what the columns do not need. Fails if the file has changed. */
bool input_keep_only_columns(struct input *input);

void input_free(struct input *input);

#endif
