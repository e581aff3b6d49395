#include "bands.h"

#include "arrow/builder.h"
#include "base/digits.h"
#include "base/unicode.h"
#include "io/escape.h"
#include "io/table_writer.h"

#include <stdlib.h>

#define BAR_WIDTH 30
#define EXAMPLE_WIDTH 64 /* characters of each value */
#define EXAMPLES 2
#define OWN_COLUMNS 4 /* of the table, before those of a band's first example */

struct chart {
    size_t count;
    const double *lows;
    const double *highs;
    const uint64_t *pairs;
    const int32_t *starts; /* of each band's examples */
    const struct ArrowSchema *fields;
    const struct ArrowArray *examples;
    int64_t first_label; /* their columns are the records, the scores, and from here the labels */
};

static uint64_t at_or_above(const struct chart *h, size_t band)
{
    uint64_t pairs = 0;
    for (; band < h->count; band++)
        pairs += h->pairs[band];
    return pairs;
}

/* ---- Drawn ---- */

static void draw_record(struct writer *writer, const struct chart *h, int32_t example,
                        const char *prefix)
{
    const char *between = "";
    for (int64_t i = h->first_label; i < h->fields->n_children; i++) {
        const struct ArrowSchema *field = h->fields->children[i];
        const struct ArrowArray *column = h->examples->children[i];
        char digits[DIGITS_MAX];
        if (strncmp(field->name, prefix, strlen(prefix)) != 0)
            continue;
        struct span text = *field->format == 'U'
                               ? arrow_string(column, (uint64_t)example)
                               : span_of(digits_grouped(
                                     digits, ((const uint64_t *)column->buffers[1])[example] + 1));
        const char *end = text.bytes + text.size;
        const char *cut = text.bytes;
        for (int k = 0; k < EXAMPLE_WIDTH && cut < end; k++)
            unicode_next(&cut, end);
        writer_put_string(writer, between);
        escape_text(writer, (struct span){text.bytes, (size_t)(cut - text.bytes)}, ESCAPE_TSV);
        writer_put_string(writer, cut < end ? "..." : "");
        between = " | ";
    }
    writer_put_byte(writer, '\n');
}

static void draw_examples(struct writer *writer, const struct chart *h, size_t band, int decimals)
{
    const double *scores = h->examples->children[h->first_label - 1]->buffers[1];
    for (int32_t i = h->starts[band]; i < h->starts[band + 1] && i < h->starts[band] + EXAMPLES;
         i++) {
        char line[DIGITS_MAX];
        snprintf(line, sizeof line, "  %8.*f  ", decimals ? 3 : 0, scores[i]);
        writer_put_string(writer, line);
        draw_record(writer, h, i, "left_");
        writer_put_string(writer, "            ");
        draw_record(writer, h, i, "right_");
    }
}

static void draw_bar(struct writer *writer, const struct chart *h, size_t band, int decimals)
{
    char range[2 * DIGITS_MAX];
    char line[256];
    char numbers[2][DIGITS_MAX];
    uint64_t tallest = 1;
    for (size_t i = 0; i < h->count; i++)
        tallest = max64(tallest, h->pairs[i]);
    if (h->lows[band] < h->highs[band])
        snprintf(range, sizeof range, "%.*f - %.*f", decimals, h->lows[band], decimals,
                 h->highs[band]);
    else
        snprintf(range, sizeof range, "%.*f", decimals, h->lows[band]);
    snprintf(line, sizeof line, "%-15s %13s %13s%s", range,
             digits_grouped(numbers[0], h->pairs[band]),
             digits_grouped(numbers[1], at_or_above(h, band)), h->pairs[band] ? "  #" : "");
    writer_put_string(writer, line);
    for (int i = 1; i < (double)h->pairs[band] / (double)tallest * BAR_WIDTH; i++)
        writer_put_byte(writer, '#');
}

/* As many as the threshold has, within reason, so that the lowest band is not misnamed. */
static int decimals_for(double low)
{
    int decimals = 2;
    for (double scaled = low * 100; decimals < 4; decimals++) {
        double rest = scaled - (double)(uint64_t)(scaled + 0.5);
        if (rest > -1e-6 && rest < 1e-6)
            break;
        scaled *= 10;
    }
    return decimals;
}

static void draw(struct writer *writer, const struct chart *h, const struct command_line *line,
                 double cut)
{
    const char *measure = command_line_get(line, "measure");
    int decimals = measure && strcmp(measure, "overlap") == 0 ? 0 : decimals_for(h->lows[0]);
    writer_put_string(writer, ASKS_FOR(line, LINK) ? "confidence" : "similarity");
    writer_put_string(writer, "              pairs   at or above\n");
    for (size_t band = 0; band < h->count; band++) {
        draw_bar(writer, h, band, decimals);
        if (ASKS_FOR(line, LINK) && (band == 0 || h->lows[band] <= cut) &&
            (band + 1 == h->count || h->lows[band + 1] > cut)) {
            writer_put_string(writer, "  <- cut at ");
            writer_advance(writer, digits_similarity(writer_room(writer, DIGITS_MAX), cut));
        }
        writer_put_byte(writer, '\n');
        draw_examples(writer, h, band, decimals);
    }
    writer_flush(writer);
}

/* ---- As a table ---- */

static bool take_first_examples(const struct chart *h, int64_t label, struct ArrowSchema *schema,
                                struct ArrowArray *array)
{
    const struct ArrowSchema *field = h->fields->children[label];
    int64_t place = label - h->first_label;
    struct span role = arrow_metadata(field, ARROW_ROLE_KEY);
    struct arrow_type type;
    struct arrow_builder builder;
    if (!arrow_type_init(&type, field) ||
        !arrow_built_schema(schema, &type,
                            place == 0   ? "left_example"
                            : place == 1 ? "right_example"
                                         : field->name) ||
        (role.bytes && !arrow_add_metadata(schema, ARROW_ROLE_KEY, role)))
        return false;
    bool ok = arrow_builder_init(&builder, &type);
    for (size_t band = 0; ok && band < h->count; band++)
        arrow_builder_add(&builder, h->starts[band] < h->starts[band + 1]
                                        ? arrow_value_at(&type, h->examples->children[label],
                                                         (uint64_t)h->starts[band])
                                        : (struct arrow_value){0});
    ok &= arrow_builder_finish(&builder, array);
    if (place < 2) /* a band with no example has empty texts */
        array->null_count = 0;
    return ok;
}

static bool flatten(const struct chart *h, struct ArrowSchema *schema, struct ArrowArray *batch)
{
    static const char *const names[OWN_COLUMNS] = {"low", "high", "pairs", "at_or_above"};
    const void *values[OWN_COLUMNS] = {h->lows, h->highs, h->pairs};
    size_t width = OWN_COLUMNS + (size_t)(h->fields->n_children - h->first_label);
    bool ok =
        arrow_schema_init(schema, "+s", "", width) && arrow_array_init(batch, h->count, 1, width);
    for (size_t i = 0; ok && i < OWN_COLUMNS; i++) {
        ok = arrow_schema_init(schema->children[i], i < 2 ? "g" : "l", names[i], 0) &&
             arrow_array_init(batch->children[i], h->count, 2, 0);
        if (ok)
            batch->children[i]->buffers[1] = values[i];
    }
    uint64_t *sums = ok ? arrow_own_buffer(batch->children[OWN_COLUMNS - 1], 1,
                                           calloc(h->count + 1, sizeof *sums))
                        : NULL;
    for (size_t band = 0; sums && band < h->count; band++)
        sums[band] = at_or_above(h, band);
    for (size_t i = OWN_COLUMNS; sums && ok && i < width; i++)
        ok = take_first_examples(h, h->first_label + (int64_t)(i - OWN_COLUMNS),
                                 schema->children[i], batch->children[i]);
    return sums && ok;
}

static bool tabulate(const struct chart *h, struct outfile *output, enum file_format format)
{
    struct ArrowSchema schema = {0};
    struct ArrowArray batch = {0};
    struct table_writer table = {0};
    bool ok = (flatten(h, &schema, &batch) || error_no_memory(&output->io->error)) &&
              table_writer_open(&table, output, format, &schema) &&
              table_writer_write(&table, &batch) && table_writer_finish(&table);
    table_writer_close(&table);
    ARROW_RELEASE(&batch);
    ARROW_RELEASE(&schema);
    return ok;
}

bool bands_write(const struct command_line *line, const ssjoin_outcome *outcome,
                 const struct ArrowSchema *schema, const struct ArrowArray *batch,
                 struct outfile *output, enum file_format format)
{
    struct ArrowArray *const *columns = batch->children;
    struct chart h = {(size_t)batch->length,   columns[0]->buffers[1],
                      columns[1]->buffers[1],  columns[2]->buffers[1],
                      columns[3]->buffers[1],  schema->children[3]->children[0],
                      columns[3]->children[0], 0};
    while (strcmp(h.fields->children[h.first_label]->name, "left_text") != 0)
        h.first_label++;
    if (format)
        return tabulate(&h, output, format);
    struct writer writer = {0};
    bool ok = writer_open(&writer, output);
    if (ok)
        draw(&writer, &h, line, outcome->cut);
    writer_close(&writer);
    return ok;
}
