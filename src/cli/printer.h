/* Turns the library's rows into the output that was asked for. */
#ifndef CLI_PRINTER_H
#define CLI_PRINTER_H

#include "io/outfolder.h"
#include "result_table.h"

struct printer {
    const struct intent *intent;
    const struct dataset *left;
    const struct dataset *right;    /* `left` again if there is one input */
    const struct outfolder *folder; /* NULL if the output is one file, which `writer` then has */
    struct writer writer;
    struct result_table table;
    unsigned char *marks; /* --dedup and --unmatched: a bit for each left record */
    uint64_t set_record;  /* --export-sets: the record whose line is open, counted from 1 */
    bool has_partner;     /* some row so far has a right record */
};

/* `printer` starts zeroed, but for `folder`. Call printer_free whether or not this succeeds. */
bool printer_begin(struct printer *printer, const struct intent *intent, const struct dataset *left,
                   const struct dataset *right, struct outfile *output);

/* Whether the rows are needed, or only the summary. */
bool printer_needs_rows(const struct intent *intent);

void printer_batch(struct printer *printer, const ssjoin_batch *batch);
bool printer_finish(struct printer *printer, const ssjoin_summary *summary);

/* What --count prints: the pairs, the clusters, or the rows that would be copied. */
uint64_t printer_count(const struct printer *printer, const ssjoin_summary *summary);

void printer_free(struct printer *printer);

#endif
