#ifndef CLI_HISTOGRAM_H
#define CLI_HISTOGRAM_H

#include "io/writer.h"
#include "request.h"

/* Draws the bands, or writes them as a table if the request names an output format. */
void histogram_write(struct writer *writer, const struct request *request,
                     const ssjoin_summary *summary, const struct input *left,
                     const struct input *right);

#endif
