#include "result_table.h"

#include "base/digits.h"
#include "io/escape.h"
#include "io/parquet.h"

/* Few enough rows that a slice seldom fills its buffer and has to wait for its turn. */
#define NUMBER_ROWS 8192
#define STRING_ROWS 1024

static bool is_score(const struct result_column *column)
{
    return column->source == RESULT_SIMILARITY || column->source == RESULT_CONFIDENCE ||
           column->source == RESULT_REQUIRED_SCORE;
}

static bool has_column(const struct result_table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].name, name) == 0)
            return true;
    return false;
}

static void add_column(struct result_table *table, const char *prefix, const char *name,
                       enum result_source source, const ssjoin_column *strings)
{
    struct result_column *column = &table->columns[table->column_count];
    snprintf(column->name, sizeof column->name, "%s%.200s", prefix, name);
    for (int copy = 2; has_column(table, column->name); copy++)
        snprintf(column->name, sizeof column->name, "%s%.200s_%d", prefix, name, copy);
    column->source = source;
    column->strings = strings && strings->offsets ? strings : NULL;
    table->has_strings |= column->strings != NULL;
    table->column_count++;
}

/* Adds a column of an input, if the input has it. */
static void add_strings(struct result_table *table, const char *prefix, const char *name,
                        enum result_source source, const ssjoin_column *strings)
{
    if (strings->offsets)
        add_column(table, prefix, name, source, strings);
}

/* Named as born_edits or name_jaro_winkler. */
static void add_requirements(struct result_table *table, const struct intent *intent)
{
    for (uint32_t i = 0; i < intent->join.requirement_count; i++) {
        const struct required *required = &intent->required[i];
        ssjoin_measure measure = intent->requirements[i].measure;
        char name[sizeof required->column + sizeof "_jaro_winkler"];
        snprintf(name, sizeof name, "%s_%s", required->column,
                 measure == SSJOIN_JARO_WINKLER ? "jaro_winkler" : required->measure);
        add_column(table, "", name,
                   measure == SSJOIN_EDITS ? RESULT_REQUIRED_EDITS : RESULT_REQUIRED_SCORE, NULL);
        table->columns[table->column_count - 1].requirement = i;
    }
}

static void choose_columns(struct result_table *table, const struct intent *intent,
                           const struct input *left, const struct input *right)
{
    bool pairs = intent->join.answer != SSJOIN_ANSWER_CLUSTERS;
    const char *prefix = pairs ? "left_" : "";
    add_column(table, "", pairs ? "left" : "record", RESULT_LEFT, &left->ids);
    add_column(table, "", pairs ? "right" : "cluster", RESULT_RIGHT, &right->ids);
    if (pairs)
        add_column(table, "", "similarity", RESULT_SIMILARITY, NULL);
    if (intent_links(intent))
        add_column(table, "", "confidence", RESULT_CONFIDENCE, NULL);
    if (pairs && intent->join.flags & SSJOIN_LIMIT_EDITS)
        add_column(table, "", "edits", RESULT_EDITS, NULL);
    if (pairs)
        add_requirements(table, intent);
    if (intent->text)
        add_strings(table, prefix, "text", RESULT_LEFT, &left->records);
    if (intent->text && pairs)
        add_strings(table, "right_", "text", RESULT_RIGHT, &right->records);
    const struct names *shows = &left->spec->shows;
    for (size_t i = 0; i < shows->count; i++) {
        add_strings(table, prefix, shows->items[i], RESULT_LEFT, &left->shows[i]);
        if (pairs)
            add_strings(table, "right_", shows->items[i], RESULT_RIGHT, &right->shows[i]);
    }
}

static void add_origin(struct result_table *table, const char *prefix, enum result_source source,
                       const struct dataset *dataset)
{
    for (int i = 0; i < 2; i++) {
        add_column(table, prefix, i == 0 ? "file" : "row", source, NULL);
        table->columns[table->column_count - 1].origin = dataset;
        table->columns[table->column_count - 1].is_file = i == 0;
    }
}

static bool begin_parquet(const struct result_table *table)
{
    struct parquet_column columns[RESULT_MAX_COLUMNS];
    for (size_t i = 0; i < table->column_count; i++) {
        const struct result_column *column = &table->columns[i];
        const char *number = is_score(column) ? "double" : "int64";
        columns[i] = (struct parquet_column){
            column->name, column->strings || column->is_file ? "string" : number};
    }
    return parquet_convert(table->writer->output, columns, table->column_count);
}

void result_table_before_cell(struct writer *writer, enum file_format format, size_t index,
                              const char *name)
{
    if (format == FORMAT_JSONL) {
        writer_put_byte(writer, index == 0 ? '{' : ',');
        escape_cell(writer, (struct span){name, strlen(name)}, format);
        writer_put_byte(writer, ':');
    } else if (index > 0) {
        writer_put_byte(writer, format == FORMAT_CSV ? ',' : '\t');
    }
}

void result_table_end_row(struct writer *writer, enum file_format format)
{
    if (format == FORMAT_JSONL)
        writer_put_byte(writer, '}');
    writer_put_byte(writer, '\n');
}

bool result_table_begin(struct result_table *table, struct writer *writer,
                        const struct intent *intent, const struct dataset *left,
                        const struct dataset *right)
{
    table->writer = writer;
    table->format = intent->output_format ? intent->output_format : FORMAT_TSV;
    table->has_nulls = intent->join.flags & SSJOIN_ALL_LEFT;
    bool pairs = intent->join.answer != SSJOIN_ANSWER_CLUSTERS;
    choose_columns(table, intent, &left->all, &right->all);
    if (intent->origin)
        add_origin(table, pairs ? "left_" : "", RESULT_LEFT, left);
    if (intent->origin && pairs && !intent->searches)
        add_origin(table, "right_", RESULT_RIGHT, right);
    if (table->format == FORMAT_PARQUET) {
        table->format = FORMAT_JSONL;
        return begin_parquet(table);
    }
    if (table->format != FORMAT_CSV)
        return true;
    for (size_t i = 0; i < table->column_count; i++) {
        const char *name = table->columns[i].name;
        result_table_before_cell(writer, FORMAT_CSV, i, name);
        escape_cell(writer, (struct span){name, strlen(name)}, FORMAT_CSV);
    }
    result_table_end_row(writer, FORMAT_CSV);
    return true;
}

static char *write_number(char *out, const struct result_column *column, const ssjoin_batch *batch,
                          size_t row, uint64_t record)
{
    switch (column->source) {
    case RESULT_SIMILARITY:
        return digits_similarity(out, batch->similarity[row]);
    case RESULT_CONFIDENCE:
        return digits_similarity(out, batch->confidence[row]);
    case RESULT_REQUIRED_SCORE:
        return digits_similarity(out, batch->scores[column->requirement][row]);
    case RESULT_REQUIRED_EDITS:
        return digits_integer(out, (uint64_t)batch->scores[column->requirement][row]);
    case RESULT_EDITS:
        return digits_integer(out, batch->edits[row]);
    default:
        return digits_integer(out, record + 1);
    }
}

static void write_row(const struct result_table *table, struct writer *writer, size_t row)
{
    const ssjoin_batch *batch = table->batch;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct result_column *column = &table->columns[i];
        uint64_t record = column->source == RESULT_LEFT ? batch->left[row] : batch->right[row];
        result_table_before_cell(writer, table->format, i, column->name);
        if (record == SSJOIN_NO_RECORD) {
            writer_put_string(writer, table->format == FORMAT_JSONL ? "null" : "");
            continue;
        }
        if (column->origin) {
            const char *path = dataset_locate(column->origin, record, &record)->path;
            if (column->is_file) {
                escape_cell(writer, (struct span){path, strlen(path)}, table->format);
                continue;
            }
        }
        if (column->strings) {
            (i < 2 ? escape_id : escape_cell)(writer, column_string(column->strings, record),
                                              table->format);
            continue;
        }
        writer_advance(writer,
                       write_number(writer_room(writer, DIGITS_MAX), column, batch, row, record));
    }
    result_table_end_row(writer, table->format);
}

static void write_any_rows(void *user, size_t slice, struct writer *writer)
{
    const struct result_table *table = user;
    size_t end = min64((slice + 1) * STRING_ROWS, table->batch->count);
    size_t since_trim = 0;
    for (size_t row = slice * STRING_ROWS; row < end; row++) {
        write_row(table, writer, row);
        /* Reading one string at random maps many pages around it. */
        store_walked(&writer->output->io->store, &since_trim, table->column_count * (MIB / 16));
    }
}

/* The usual answer, which can run to billions of rows, has a loop of its own. */
static void write_numbered_pairs(void *user, size_t slice, struct writer *writer)
{
    const struct result_table *table = user;
    const ssjoin_batch batch = *table->batch;
    char delimiter = table->format == FORMAT_CSV ? ',' : '\t';
    size_t end = min64((slice + 1) * NUMBER_ROWS, batch.count);
    for (size_t row = slice * NUMBER_ROWS; row < end; row++) {
        char *out = digits_integer(writer_room(writer, 4 * DIGITS_MAX), batch.left[row] + 1);
        *out++ = delimiter;
        out = digits_integer(out, batch.right[row] + 1);
        *out++ = delimiter;
        out = digits_similarity(out, batch.similarity[row]);
        if (table->column_count > 3) {
            *out++ = delimiter;
            out = digits_integer(out, batch.edits[row]);
        }
        *out++ = '\n';
        writer_advance(writer, out);
    }
}

void result_table_batch(struct result_table *table, const ssjoin_batch *batch)
{
    bool few = table->column_count == 3 ||
               (table->column_count == 4 && table->columns[3].source == RESULT_EDITS);
    bool numbered =
        !table->has_strings && !table->has_nulls && few && table->format != FORMAT_JSONL;
    size_t rows = numbered ? NUMBER_ROWS : STRING_ROWS;
    table->batch = batch;
    writer_run(table->writer, (batch->count + rows - 1) / rows,
               numbered ? write_numbered_pairs : write_any_rows, table);
}
