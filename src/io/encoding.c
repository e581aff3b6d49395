/* From raw bytes to UTF-8 text: a byte-order mark or the user names the encoding, or it is UTF-8.
 */
#include "encoding.h"

#include "scan.h"
#include "stages.h"
#include "utf8_check.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <strings.h>

#define STEP (MIB / 32)
#define MAX_GROWTH 4 /* bytes of UTF-8 to allow for each byte of input */

struct encoding {
    const char *name;
    size_t unit_size;
    bool big_endian;
};

struct mark {
    struct span bytes;
    struct encoding encoding;
};

/* UTF-32LE comes before UTF-16LE, whose mark begins its own. */
static const struct mark marks[] = {
    {{"\xef\xbb\xbf", 3}, {"UTF-8", 1, false}},   {{"\xff\xfe\0\0", 4}, {"UTF-32LE", 4, false}},
    {{"\0\0\xfe\xff", 4}, {"UTF-32BE", 4, true}}, {{"\xff\xfe", 2}, {"UTF-16LE", 2, false}},
    {{"\xfe\xff", 2}, {"UTF-16BE", 2, true}},
};

static bool starts_with(struct span text, struct span start)
{
    return text.size >= start.size && memcmp(text.bytes, start.bytes, start.size) == 0;
}

/* iconv lacks Python's spellings. Its Shift JIS has a yen sign for the backslash, which breaks
 * JSON; the programs that write that name mean Windows' code page. */
static const char *iconv_name(const char *name)
{
    static const char *const aliases[][2] = {{"utf8", "UTF-8"},      {"utf-8-sig", "UTF-8"},
                                             {"latin-1", "latin1"},  {"shift_jis", "CP932"},
                                             {"shift-jis", "CP932"}, {"sjis", "CP932"},
                                             {"ms_kanji", "CP932"},  {"csshiftjis", "CP932"}};
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strcasecmp(name, aliases[i][0]) == 0)
            return aliases[i][1];
    return name;
}

static bool is_utf8(const char *name)
{
    return strcasecmp(iconv_name(name), "UTF-8") == 0;
}

static bool open_converter(const char *name, iconv_t *converter)
{
    *converter = iconv_open("UTF-8", iconv_name(name));
    return (intptr_t)*converter != -1;
}

static bool decodes_line_feed(iconv_t converter, const struct encoding *shape)
{
    char unit[4] = {0};
    unit[shape->big_endian ? shape->unit_size - 1 : 0] = '\n';
    char text[16] = {0};
    char *in = unit;
    char *out = text;
    size_t in_size = shape->unit_size;
    size_t out_size = sizeof text;
    iconv(converter, NULL, NULL, NULL, NULL);
    iconv(converter, &in, &in_size, &out, &out_size);
    iconv(converter, NULL, NULL, &out, &out_size);
    return in_size == 0 && out == text + 1 && text[0] == '\n';
}

/* Finds how an encoding writes a line feed, by which rows are found again in the raw bytes. */
static bool describe(const char *name, struct encoding *encoding)
{
    iconv_t converter = NULL;
    /* A suffix such as //IGNORE would drop bytes in silence. */
    if (!*name || strchr(name, '/') || !open_converter(name, &converter))
        return false;
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(marks) && !found; i++) {
        *encoding = marks[i].encoding;
        found = decodes_line_feed(converter, encoding);
    }
    encoding->name = name;
    iconv_close(converter);
    return found;
}

bool encoding_check(const char *name, ssjoin_error *error)
{
    struct encoding encoding;
    return !name || is_utf8(name) || describe(name, &encoding) ||
           error_misuse(error, "cannot read the encoding '%s'; `iconv -l` lists the names", name);
}

/* Converts `size` bytes, or with `in` NULL what the converter holds back. Returns an errno. */
static int convert_step(struct input *input, iconv_t converter, char **in, size_t size)
{
    struct area *out = &input->decoded;
    if (!area_reserve(&input->io->store, out, MAX_GROWTH * size + 64, &input->io->error))
        return ENOMEM;
    char *to = out->bytes + out->size;
    size_t room = out->capacity - out->size;
    int error = iconv(converter, in, &size, &to, &room) == (size_t)-1 ? errno : 0;
    out->size = (size_t)(to - out->bytes);
    store_trim(&input->io->store);
    return error;
}

static const char *option_of(const struct input *input)
{
    return input->spec->side == INPUT_RIGHT ? "--right-encoding" : "--encoding";
}

static bool convert(struct input *input, iconv_t converter, const char *name)
{
    char *in = (char *)input->text.bytes; /* iconv does not write to it */
    const char *end = in + input->text.size;
    int error = 0;
    while (in < end && !error) {
        size_t size = min64((size_t)(end - in), STEP);
        bool last = in + size == end;
        error = convert_step(input, converter, &in, size);
        if (error == E2BIG || (error == EINVAL && !last))
            error = 0;
    }
    if (!error)
        error = convert_step(input, converter, NULL, 0);
    if (error && error != ENOMEM) {
        input_fail_at(input, span_of_area(&input->decoded), input->decoded.size, "");
        if (error == EINVAL)
            return error_append(&input->io->error, "the file ends within a %s character", name);
        error_append(&input->io->error, "the text is not valid %s; name its encoding with %s", name,
                     option_of(input));
    }
    return !error;
}

static bool transcode(struct input *input, const struct encoding *encoding)
{
    iconv_t converter = NULL;
    if (!open_converter(encoding->name, &converter))
        return io_fail_system(input->io, "convert from", encoding->name, errno);
    bool ok = convert(input, converter, encoding->name);
    iconv_close(converter);
    area_fit(&input->io->store, &input->decoded);
    input->text = span_of_area(&input->decoded);
    input->unit_size = encoding->unit_size;
    input->big_endian = encoding->big_endian;
    return ok;
}

static bool fail_byte(const struct input *input, size_t offset)
{
    ssjoin_error *error = &input->io->error;
    unsigned byte = (unsigned char)input->text.bytes[offset];
    const char *option = option_of(input);
    input_fail_at(input, input->text, offset, "");
    error_append(error, "byte 0x%02X is not valid UTF-8%s", byte, byte ? "" : " text");
    if (input->mark_size || input->spec->encoding)
        return false;
    if (byte == 0)
        error_append(error,
                     "; if the file is not binary, add %s utf-16le for UTF-16, or %s utf-8 to "
                     "allow such bytes",
                     option, option);
    else
        error_append(error,
                     "; for a CSV file from Excel, add %s windows-1252 if it was saved in a "
                     "Western language, or the code page of its own, such as windows-1251, cp932 "
                     "or gbk. A spreadsheet or another binary file must be saved as text first",
                     option);
    if (input->spec->side == INPUT_LEFT)
        error_append(error, ". If the right input is UTF-8, add --right-encoding utf-8 too");
    return false;
}

/* UTF-16 without its mark can be valid UTF-8, but has a NUL beside the end of a line. Returns the
 * offset of that, or the size. */
static size_t find_wide_nul(struct span text)
{
    size_t end = (size_t)(scan_line_end(text.bytes, text.bytes + text.size) - text.bytes);
    if (end > 0 && text.bytes[end - 1] == '\0')
        return end - 1;
    return end + 1 < text.size && text.bytes[end + 1] == '\0' ? end + 1 : text.size;
}

static bool decode_as(struct input *input, const struct encoding *encoding)
{
    if (!is_utf8(encoding->name) && !transcode(input, encoding))
        return false;
    /* Converted text is checked too: iconv lets code points beyond Unicode through. */
    size_t offset = utf8_find_invalid(input->io, input->text);
    if (!input->mark_size && !input->spec->encoding)
        offset = min64(offset, find_wide_nul(input->text));
    return offset == input->text.size || fail_byte(input, offset);
}

bool encoding_decode(struct input *input)
{
    input->text = input->raw;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (starts_with(input->raw, marks[i].bytes)) {
            input->mark_size = marks[i].bytes.size;
            input->text.bytes += input->mark_size;
            input->text.size -= input->mark_size;
            return decode_as(input, &marks[i].encoding);
        }
    }
    const char *name = input->spec->encoding ? input->spec->encoding : "UTF-8";
    struct encoding encoding = {name, 1, false};
    if (!is_utf8(name) && !describe(name, &encoding))
        return encoding_check(name, &input->io->error);
    return decode_as(input, &encoding);
}
