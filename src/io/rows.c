#include "rows.h"

#include "escape.h"
#include "scan.h"

/* The same place in the text and in the raw bytes. */
struct cursor {
    const struct input *input;
    size_t text;
    size_t raw;
    size_t since_trim;
};

static bool is_raw_break(const struct input *input, size_t at)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < input->unit_size; i++) {
        size_t byte = input->big_endian ? i : input->unit_size - 1 - i;
        unit = unit << 8 | (unsigned char)input->raw.bytes[at + byte];
    }
    return unit == '\n' || unit == '\r';
}

/* Rows start after a CR or LF, and converted text has as many of those as the raw bytes have. */
static void pass_converted_line(struct cursor *cursor)
{
    const struct input *input = cursor->input;
    const char *start = input->text.bytes + cursor->text;
    size_t size = (size_t)(scan_line_end(start, input->text.bytes + input->text.size) - start) + 1;
    cursor->text += size;
    bool found = false;
    while (!found && cursor->raw + input->unit_size <= input->raw.size) {
        found = is_raw_break(input, cursor->raw);
        cursor->raw += input->unit_size;
    }
    store_walked(&input->io->store, &cursor->since_trim, size * (1 + input->unit_size));
}

/* Moves forward to the start of a row, or to the end. */
static void move_to(struct cursor *cursor, size_t offset)
{
    const struct input *input = cursor->input;
    if (offset == input->text.size)
        cursor->raw = input->raw.size;
    else if (!input->unit_size)
        cursor->raw = input->mark_size + offset;
    else
        while (cursor->text < offset)
            pass_converted_line(cursor);
    cursor->text = offset;
}

static void show(struct writer *writer, struct span text)
{
    const char *end = text.bytes + text.size;
    for (const char *at = text.bytes; at < end;) {
        const char *stop = scan_line_end(at, end);
        escape_text(writer, (struct span){at, (size_t)(stop - at)}, ESCAPE_TERMINAL);
        writer_put_byte(writer, '\n');
        at = scan_next_line(stop, end);
    }
}

static void copy_to(struct writer *writer, struct cursor *cursor, size_t offset)
{
    const struct input *input = cursor->input;
    struct cursor from = *cursor;
    move_to(cursor, offset);
    if (writer->output->is_terminal)
        show(writer, (struct span){input->text.bytes + from.text, offset - from.text});
    else
        writer_put(writer, input->raw.bytes + from.raw, cursor->raw - from.raw);
}

void rows_write(struct writer *writer, const struct input *input, const unsigned char *marks,
                bool dropped)
{
    const uint64_t *starts = area_numbers(&input->starts);
    const uint64_t *ends = input->format == FORMAT_LINES ? starts + 1 : area_numbers(&input->ends);
    struct cursor cursor = {.input = input, .raw = input->mark_size};
    if (!writer->output->is_terminal)
        writer_put(writer, input->raw.bytes, input->mark_size);
    uint64_t previous = 0;
    for (uint64_t record = 0; record < input->count && !writer->output->failed; record++) {
        if (rows_is_marked(marks, record) != dropped)
            continue;
        copy_to(writer, &cursor, starts[record]);
        move_to(&cursor, min64(ends[record], input->text.size));
        store_walked(&input->io->store, &cursor.since_trim,
                     (record - previous) * 2 * sizeof *starts);
        previous = record;
    }
    copy_to(writer, &cursor, input->text.size);
}
