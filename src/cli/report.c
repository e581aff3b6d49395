#include "report.h"

#include "io/digits.h"
#include "io/escape.h"

/* Few enough rows that a slice seldom fills its buffer and has to wait for its turn. */
#define NUMBER_ROWS 8192
#define STRING_ROWS 1024

static bool has_column(const struct report *report, const char *name)
{
    for (size_t i = 0; i < report->column_count; i++)
        if (strcmp(report->columns[i].name, name) == 0)
            return true;
    return false;
}

static void add_column(struct report *report, const char *prefix, const char *name,
                       enum report_source source, const ssjoin_column *strings)
{
    struct report_column *column = &report->columns[report->column_count];
    snprintf(column->name, sizeof column->name, "%s%.200s", prefix, name);
    for (int copy = 2; has_column(report, column->name); copy++)
        snprintf(column->name, sizeof column->name, "%s%.200s_%d", prefix, name, copy);
    column->source = source;
    column->strings = strings && strings->offsets ? strings : NULL;
    report->has_strings |= column->strings != NULL;
    report->column_count++;
}

/* Adds a column of an input, if the input has it. */
static void add_strings(struct report *report, const char *prefix, const char *name,
                        enum report_source source, const ssjoin_column *strings)
{
    if (strings->offsets)
        add_column(report, prefix, name, source, strings);
}

static void choose_columns(struct report *report, const struct request *request,
                           const struct input *left, const struct input *right)
{
    bool pairs = request->join.answer != SSJOIN_ANSWER_CLUSTERS;
    const char *prefix = pairs ? "left_" : "";
    add_column(report, "", pairs ? "left" : "record", REPORT_LEFT, &left->ids);
    add_column(report, "", pairs ? "right" : "cluster", REPORT_RIGHT, &right->ids);
    if (pairs)
        add_column(report, "", "similarity", REPORT_SIMILARITY, NULL);
    if (request->text)
        add_strings(report, prefix, "text", REPORT_LEFT, &left->records);
    if (request->text && pairs)
        add_strings(report, "right_", "text", REPORT_RIGHT, &right->records);
    const struct names *shows = &left->spec->shows;
    for (size_t i = 0; i < shows->count; i++) {
        add_strings(report, prefix, shows->items[i], REPORT_LEFT, &left->shows[i]);
        if (pairs)
            add_strings(report, "right_", shows->items[i], REPORT_RIGHT, &right->shows[i]);
    }
}

void report_before_cell(struct writer *writer, enum file_format format, size_t index,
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

void report_end_row(struct writer *writer, enum file_format format)
{
    if (format == FORMAT_JSONL)
        writer_put_byte(writer, '}');
    writer_put_byte(writer, '\n');
}

void report_begin(struct report *report, struct writer *writer, const struct request *request,
                  const struct input *left, const struct input *right)
{
    report->writer = writer;
    report->format = request->output_format ? request->output_format : FORMAT_TSV;
    choose_columns(report, request, left, right);
    if (report->format != FORMAT_CSV)
        return;
    for (size_t i = 0; i < report->column_count; i++) {
        const char *name = report->columns[i].name;
        report_before_cell(writer, FORMAT_CSV, i, name);
        escape_cell(writer, (struct span){name, strlen(name)}, FORMAT_CSV);
    }
    report_end_row(writer, FORMAT_CSV);
}

static void write_row(const struct report *report, struct writer *writer, size_t row)
{
    const ssjoin_batch *batch = report->batch;
    for (size_t i = 0; i < report->column_count; i++) {
        const struct report_column *column = &report->columns[i];
        uint64_t record = column->source == REPORT_LEFT ? batch->left[row] : batch->right[row];
        report_before_cell(writer, report->format, i, column->name);
        if (column->strings) {
            escape_cell(writer, column_string(column->strings, record), report->format);
            continue;
        }
        char *out = writer_room(writer, DIGITS_MAX);
        writer_advance(writer, column->source == REPORT_SIMILARITY
                                   ? digits_similarity(out, batch->similarity[row])
                                   : digits_integer(out, record + 1));
    }
    report_end_row(writer, report->format);
}

static void write_any_rows(void *user, size_t slice, struct writer *writer)
{
    const struct report *report = user;
    size_t end = min64((slice + 1) * STRING_ROWS, report->batch->count);
    size_t since_trim = 0;
    for (size_t row = slice * STRING_ROWS; row < end; row++) {
        write_row(report, writer, row);
        /* Reading one string at random maps many pages around it. */
        store_walked(&writer->output->io->store, &since_trim, report->column_count * (MIB / 16));
    }
}

/* The usual answer, which can run to billions of rows, has a loop of its own. */
static void write_numbered_pairs(void *user, size_t slice, struct writer *writer)
{
    const struct report *report = user;
    const ssjoin_batch batch = *report->batch;
    char delimiter = report->format == FORMAT_CSV ? ',' : '\t';
    size_t end = min64((slice + 1) * NUMBER_ROWS, batch.count);
    for (size_t row = slice * NUMBER_ROWS; row < end; row++) {
        char *out = digits_integer(writer_room(writer, 3 * DIGITS_MAX), batch.left[row] + 1);
        *out++ = delimiter;
        out = digits_integer(out, batch.right[row] + 1);
        *out++ = delimiter;
        out = digits_similarity(out, batch.similarity[row]);
        *out++ = '\n';
        writer_advance(writer, out);
    }
}

void report_batch(struct report *report, const ssjoin_batch *batch)
{
    bool numbered =
        !report->has_strings && report->column_count == 3 && report->format != FORMAT_JSONL;
    size_t rows = numbered ? NUMBER_ROWS : STRING_ROWS;
    report->batch = batch;
    writer_run(report->writer, (batch->count + rows - 1) / rows,
               numbered ? write_numbered_pairs : write_any_rows, report);
}
