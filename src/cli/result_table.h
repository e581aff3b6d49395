/* The answer as a table, in TSV, CSV or JSON Lines, which may then be converted to Parquet. */
#ifndef CLI_RESULT_TABLE_H
#define CLI_RESULT_TABLE_H

#include "intent.h"
#include "io/dataset.h"
#include "io/writer.h"

#define RESULT_MAX_COLUMNS (10 + SSJOIN_MAX_REQUIREMENTS + 2 * INPUT_MAX_NAMES)

enum result_source {
    RESULT_LEFT,
    RESULT_RIGHT,
    RESULT_SIMILARITY,
    RESULT_CONFIDENCE,
    RESULT_REQUIRED_SCORE,
    RESULT_REQUIRED_EDITS,
    RESULT_EDITS
};

struct result_column {
    char name[256];
    enum result_source source;
    const ssjoin_column *strings; /* NULL: the record's number, or a score */
    const struct dataset *origin; /* if not NULL: the record's file there, or its row in that */
    bool is_file;
    uint32_t requirement;
};

struct result_table {
    struct writer *writer;
    enum file_format format;
    struct result_column columns[RESULT_MAX_COLUMNS];
    size_t column_count;
    bool has_strings;
    bool has_nulls;
    const ssjoin_batch *batch; /* the one being written */
};

/* Chooses the columns and writes any header. With one input, `right` is `left`. */
bool result_table_begin(struct result_table *table, struct writer *writer,
                        const struct intent *intent, const struct dataset *left,
                        const struct dataset *right);

void result_table_batch(struct result_table *table, const ssjoin_batch *batch);

/* For other tables: what comes before cell `index` of a row, and what ends the row. */
void result_table_before_cell(struct writer *writer, enum file_format format, size_t index,
                              const char *name);
void result_table_end_row(struct writer *writer, enum file_format format);

#endif
