/* Turns the library's rows into the output that was asked for. */
#ifndef CLI_PRINTER_H
#define CLI_PRINTER_H

#include "result_table.h"

struct printer {
    const struct intent *intent;
    const struct input *left;
    const struct input *right; /* `left` again if there is one input */
    struct writer writer;
    struct result_table table;
    unsigned char *marks; /* --dedup and --unmatched: a bit for each left record */
    uint64_t set_record;  /* --export-sets: the record whose line is open, counted from 1 */
};

/* `printer` starts zeroed. Call printer_free whether or not this succeeds. */
bool printer_begin(struct printer *printer, const struct intent *intent, const struct input *left,
                   const struct input *right, struct outfile *output);

/* Whether the rows are needed, or only the summary. */
bool printer_needs_rows(const struct intent *intent);

void printer_batch(struct printer *printer, const ssjoin_batch *batch);
void printer_finish(struct printer *printer, const ssjoin_summary *summary);

/* What --count prints: the pairs, the clusters, or the rows that would be copied. */
uint64_t printer_count(const struct printer *printer, const ssjoin_summary *summary);

void printer_free(struct printer *printer);

#endif
