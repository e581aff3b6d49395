#ifndef CLI_BANDS_H
#define CLI_BANDS_H

#include "intent.h"
#include "io/writer.h"

/* Draws the bands, or writes them as a table if the command line names an output format. */
bool bands_write(struct writer *writer, const struct intent *intent, const ssjoin_summary *summary,
                 const struct input *left, const struct input *right);

#endif
