#ifndef CLI_BANDS_H
#define CLI_BANDS_H

#include "command_line.h"
#include "io/outfile.h"

/* Draws a histogram's batch, or if there is a format writes it as a flat table. */
bool bands_write(const struct command_line *line, const ssjoin_outcome *outcome,
                 const struct ArrowSchema *schema, const struct ArrowArray *batch,
                 struct outfile *output, enum file_format format);

#endif
