/* The answer as a table, in TSV, CSV or JSON Lines. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "io/writer.h"
#include "request.h"

#define REPORT_MAX_COLUMNS (5 + 2 * INPUT_MAX_NAMES)

enum report_source {
    REPORT_LEFT,
    REPORT_RIGHT,
    REPORT_SIMILARITY
};

struct report_column {
    char name[256];
    enum report_source source;
    const ssjoin_column *strings; /* NULL: the record's number, or the similarity */
};

struct report {
    struct writer *writer;
    enum file_format format;
    struct report_column columns[REPORT_MAX_COLUMNS];
    size_t column_count;
    bool has_strings;
    const ssjoin_batch *batch; /* the one being written */
};

/* Chooses the columns and writes any header. With one input, `right` is `left`. */
void report_begin(struct report *report, struct writer *writer, const struct request *request,
                  const struct input *left, const struct input *right);

void report_batch(struct report *report, const ssjoin_batch *batch);

/* For other tables: what comes before cell `index` of a row, and what ends the row. */
void report_before_cell(struct writer *writer, enum file_format format, size_t index,
                        const char *name);
void report_end_row(struct writer *writer, enum file_format format);

#endif
