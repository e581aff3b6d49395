#include "bands.h"

#include "base/digits.h"
#include "base/unicode.h"
#include "console.h"
#include "io/escape.h"
#include "io/parquet.h"
#include "result_table.h"

#define BAR_WIDTH 30
#define EXAMPLE_WIDTH 64 /* characters of each record */
#define EXAMPLES 2

static const struct parquet_column columns[] = {
    {"low", "double"},        {"high", "double"},         {"pairs", "int64"},
    {"at_or_above", "int64"}, {"left_example", "string"}, {"right_example", "string"}};

struct band_layout {
    struct writer *writer;
    const struct input *sides[2];
    enum file_format format;
    int decimals;
    uint64_t tallest;
    const ssjoin_band *cut_band; /* with --link, the one that holds the cut */
    double cut;
};

static struct span example_text(const struct band_layout *layout, const ssjoin_band *band,
                                size_t example, size_t side)
{
    const ssjoin_batch *examples = band->examples;
    if (example >= examples->count)
        return (struct span){"", 0};
    return column_string(&layout->sides[side]->records,
                         side ? examples->right[example] : examples->left[example]);
}

static void draw_record(struct writer *writer, struct span text)
{
    const char *end = text.bytes + text.size;
    const char *cut = text.bytes;
    for (int i = 0; i < EXAMPLE_WIDTH && cut < end; i++)
        unicode_next(&cut, end);
    escape_text(writer, (struct span){text.bytes, (size_t)(cut - text.bytes)}, ESCAPE_TSV);
    writer_put_string(writer, cut < end ? "...\n" : "\n");
}

static void draw_band(const struct band_layout *layout, const ssjoin_band *band, uint64_t from_here)
{
    struct writer *writer = layout->writer;
    int decimals = layout->decimals;
    char range[2 * DIGITS_MAX];
    if (band->low < band->high)
        snprintf(range, sizeof range, "%.*f - %.*f", decimals, band->low, decimals, band->high);
    else
        snprintf(range, sizeof range, "%.*f", decimals, band->low);
    char line[256];
    char numbers[2][CONSOLE_NUMBER_SIZE];
    snprintf(line, sizeof line, "%-15s %13s %13s%s", range, console_number(numbers[0], band->pairs),
             console_number(numbers[1], from_here), band->pairs ? "  #" : "");
    writer_put_string(writer, line);
    for (int i = 1; i < (double)band->pairs / (double)layout->tallest * BAR_WIDTH; i++)
        writer_put_byte(writer, '#');
    if (band == layout->cut_band) {
        writer_put_string(writer, "  <- cut at ");
        writer_advance(writer, digits_similarity(writer_room(writer, DIGITS_MAX), layout->cut));
    }
    writer_put_byte(writer, '\n');
    const ssjoin_batch *examples = band->examples;
    const double *scores = examples->confidence ? examples->confidence : examples->similarity;
    for (size_t i = 0; i < min64(examples->count, EXAMPLES); i++) {
        snprintf(line, sizeof line, "  %8.*f  ", decimals ? 3 : 0, scores[i]);
        writer_put_string(writer, line);
        draw_record(writer, example_text(layout, band, i, 0));
        writer_put_string(writer, "            ");
        draw_record(writer, example_text(layout, band, i, 1));
    }
}

static void tabulate_band(const struct band_layout *layout, const ssjoin_band *band,
                          uint64_t from_here)
{
    struct writer *writer = layout->writer;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        result_table_before_cell(writer, layout->format, i, columns[i].name);
        char *out = writer_room(writer, DIGITS_MAX);
        if (i < 2)
            writer_advance(writer, digits_similarity(out, i == 0 ? band->low : band->high));
        else if (i < 4)
            writer_advance(writer, digits_integer(out, i == 2 ? band->pairs : from_here));
        else
            escape_cell(writer, example_text(layout, band, 0, i - 4), layout->format);
    }
    result_table_end_row(writer, layout->format);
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

bool bands_write(struct writer *writer, const struct intent *intent, const ssjoin_summary *summary,
                 const struct input *left, const struct input *right)
{
    struct band_layout layout = {.writer = writer,
                                 .sides = {left, right},
                                 .format = intent->output_format,
                                 .tallest = 1,
                                 .cut = summary->cut};
    if (intent->join.measure != SSJOIN_OVERLAP && summary->band_count > 0)
        layout.decimals = decimals_for(summary->bands[0].low);
    uint64_t from_here = 0;
    for (size_t i = 0; i < summary->band_count; i++) {
        from_here += summary->bands[i].pairs;
        if (summary->bands[i].pairs > layout.tallest)
            layout.tallest = summary->bands[i].pairs;
        if (intent_links(intent) && (i == 0 || summary->bands[i].low <= summary->cut))
            layout.cut_band = &summary->bands[i];
    }
    if (layout.format == FORMAT_PARQUET) {
        layout.format = FORMAT_JSONL;
        if (!parquet_convert(writer->output, columns, COUNT_OF(columns)))
            return false;
    }
    if (layout.format == FORMAT_CSV)
        writer_put_string(writer, "low,high,pairs,at_or_above,left_example,right_example\n");
    if (layout.format == FORMAT_UNKNOWN) {
        writer_put_string(writer, intent_links(intent) ? "confidence" : "similarity");
        writer_put_string(writer, "              pairs   at or above\n");
    }
    for (size_t i = 0; i < summary->band_count; i++) {
        (layout.format ? tabulate_band : draw_band)(&layout, &summary->bands[i], from_here);
        from_here -= summary->bands[i].pairs;
    }
    return true;
}
