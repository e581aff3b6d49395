#include "rows.h"

#include "escape.h"
#include "scan.h"

/* The same place in the text and in the raw bytes. */
struct paired_offsets {
    const struct input *input;
    size_t text;
    size_t raw;
    size_t since_trim;
    bool as_text;   /* the text is copied, not the raw bytes */
    bool open_line; /* what was copied does not end in a line break */
};

/* Rows start and end beside these two characters, of which converted text has as many as the raw
 * bytes have. */
static const char *landmarks(const struct input *input)
{
    return input->is_array ? "{}" : "\n\r";
}

static size_t next_landmark(const struct input *input, size_t at)
{
    const char *marks = landmarks(input);
    const char *text = input->text.bytes;
    return (size_t)(scan_find(text + at, text + input->text.size, marks[0], marks[1], marks[1]) -
                    text);
}

static size_t next_raw_landmark(const struct input *input, size_t at)
{
    const char *marks = landmarks(input);
    for (; at + input->unit_size <= input->raw.size; at += input->unit_size) {
        uint32_t unit = 0;
        for (size_t i = 0; i < input->unit_size; i++) {
            size_t byte = input->big_endian ? i : input->unit_size - 1 - i;
            unit = unit << 8 | (unsigned char)input->raw.bytes[at + byte];
        }
        if (unit == (uint32_t)marks[0] || unit == (uint32_t)marks[1])
            return at;
    }
    return input->raw.size;
}

/* Moves to the next landmark, and over it unless it lies at `offset`. */
static void pass_landmark(struct paired_offsets *place, size_t offset)
{
    const struct input *input = place->input;
    size_t text = next_landmark(input, place->text);
    size_t raw = next_raw_landmark(input, place->raw);
    store_walked(&input->io->store, &place->since_trim, text - place->text + raw - place->raw);
    place->text = text + (text < offset);
    place->raw = min64(raw + (text < offset ? input->unit_size : 0), input->raw.size);
}

bool rows_check(const struct input *input)
{
    /* In Shift JIS and its like, the second byte of a character can be that of a brace. */
    if (!input->is_array || input->unit_size != 1)
        return true;
    struct paired_offsets place = {.input = input};
    while (next_landmark(input, place.text) < input->text.size)
        pass_landmark(&place, input->text.size);
    return next_raw_landmark(input, place.raw) == input->raw.size ||
           error_set(&input->io->error, SSJOIN_ERROR_INPUT,
                     "%s: cannot copy the objects of a JSON array in this encoding; convert it to "
                     "UTF-8 with iconv",
                     input->name);
}

/* Moves forward to the start or the end of a row, or to the end of the text. */
static void move_to(struct paired_offsets *place, size_t offset)
{
    const struct input *input = place->input;
    if (offset == input->text.size)
        place->raw = input->raw.size;
    else if (!input->unit_size || place->as_text)
        place->raw = input->mark_size + offset;
    else
        while (place->text < offset)
            pass_landmark(place, offset);
    place->text = offset;
}

static bool is_line_break(char byte)
{
    return byte == '\n' || byte == '\r';
}

/* `is_last` text gets a line break if it lacks one. */
static void show(struct writer *writer, struct span text, bool is_last)
{
    const char *end = text.bytes + text.size;
    for (const char *at = text.bytes; at < end;) {
        const char *stop = scan_line_end(at, end);
        escape_text(writer, (struct span){at, (size_t)(stop - at)}, ESCAPE_TERMINAL);
        if (stop < end || is_last)
            writer_put_byte(writer, '\n');
        at = scan_next_line(stop, end);
    }
}

static void copy_to(struct writer *writer, struct paired_offsets *place, size_t offset)
{
    const struct input *input = place->input;
    struct paired_offsets from = *place;
    move_to(place, offset);
    struct span text = {input->text.bytes + from.text, offset - from.text};
    if (writer->output->is_terminal) {
        show(writer, text, offset == input->text.size);
        return;
    }
    struct span rest =
        place->as_text ? text : (struct span){input->raw.bytes + from.raw, place->raw - from.raw};
    if (place->as_text && text.size > 0)
        place->open_line = !is_line_break(text.bytes[text.size - 1]);
    /* The writer trims its own store, which need not be the input's. */
    for (size_t at = 0; at < rest.size; at += STORE_STRIDE) {
        size_t size = min64(rest.size - at, STORE_STRIDE);
        writer_put(writer, rest.bytes + at, size);
        store_walked(&input->io->store, &place->since_trim, size);
    }
}

static void copy_rows(struct writer *writer, struct paired_offsets *place,
                      const unsigned char *marks, bool dropped)
{
    const struct input *input = place->input;
    const uint64_t *starts = area_numbers(&input->starts);
    const uint64_t *ends = input->format == FORMAT_LINES ? starts + 1 : area_numbers(&input->ends);
    uint64_t previous = 0;
    bool any_kept = false;
    for (uint64_t record = 0; record < input->count && !writer->output->failed; record++) {
        if (rows_is_marked(marks, input->first + record) != dropped) {
            any_kept = true;
            continue;
        }
        /* An array's object takes the comma before it along, or failing that the one after. */
        bool comma_before = input->is_array && any_kept;
        bool comma_after = input->is_array && !any_kept && record + 1 < input->count;
        copy_to(writer, place, comma_before ? ends[record - 1] : starts[record]);
        move_to(place, comma_after ? starts[record + 1] : min64(ends[record], input->text.size));
        store_walked(&input->io->store, &place->since_trim,
                     (record - previous) * 2 * sizeof *starts);
        previous = record;
    }
    copy_to(writer, place, input->text.size);
}

void rows_write(struct writer *writer, const struct input *input, const unsigned char *marks,
                bool dropped)
{
    struct paired_offsets place = {.input = input, .raw = input->mark_size};
    if (!writer->output->is_terminal)
        writer_put(writer, input->raw.bytes, input->mark_size);
    copy_rows(writer, &place, marks, dropped);
}

void rows_append(struct writer *writer, const struct input *input, const unsigned char *marks,
                 bool dropped, bool is_first)
{
    struct paired_offsets place = {
        .input = input, .text = is_first ? 0 : input->header_end, .as_text = true};
    copy_rows(writer, &place, marks, dropped);
    if (place.open_line)
        writer_put_byte(writer, '\n');
}

struct span rows_header(const struct input *input)
{
    struct span header = {input->text.bytes, input->header_end};
    while (header.size > 0 && is_line_break(header.bytes[header.size - 1]))
        header.size--;
    return header;
}
