/* Writes a query's result and outcome to the outputs. */
#ifndef CLI_PRINTER_H
#define CLI_PRINTER_H

#include "io/table_writer.h"
#include "outputs.h"

/* Set the first members, and zero the rest. Always call printer_free. */
struct printer {
    const struct command_line *line;
    struct outputs *outputs;
    struct dataset *left;
    struct ArrowSchema schema;

    struct table_writer table;
    struct writer writer; /* of what is no table */
    struct ArrowArray bands;
    uint64_t set_record; /* --export-sets: the record whose line is open, counted from 1 */
};

bool printer_begin(struct printer *printer);

/* False if the output has failed. */
bool printer_batch(struct printer *printer, struct ArrowArray *batch);

bool printer_finish(struct printer *printer, const ssjoin_outcome *outcome);
void printer_free(struct printer *printer);

#endif
