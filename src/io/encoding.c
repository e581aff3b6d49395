/* From raw bytes to UTF-8 text: finds the encoding, and refuses what is not text. */
#include "encoding.h"

#include "stages.h"
#include "survey.h"
#include "unicode.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define HEAD_SIZE 512 /* how much of a file's start tells what it is */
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

static bool is_utf8(const char *name)
{
    return strcasecmp(name, "utf-8") == 0 || strcasecmp(name, "utf8") == 0 ||
           strcasecmp(name, "utf-8-sig") == 0;
}

static bool open_converter(const char *name, iconv_t *converter)
{
    /* Python's spelling, which the C library lacks. */
    *converter = iconv_open("UTF-8", strcasecmp(name, "latin-1") == 0 ? "latin1" : name);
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

bool encoding_is_known(const char *name)
{
    struct encoding encoding;
    return is_utf8(name) || describe(name, &encoding);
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

/* Windows reads the five bytes that its code page leaves unused as Latin-1; iconv refuses them. */
static bool is_windows_1252(const char *name)
{
    return strcasecmp(name, "windows-1252") == 0 || strcasecmp(name, "cp1252") == 0;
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
        if (error == EILSEQ && is_windows_1252(name)) {
            struct area *out = &input->decoded; /* the step has left room */
            char *after = unicode_write(out->bytes + out->size, (unsigned char)*in++);
            out->size = (size_t)(after - out->bytes);
            error = 0;
        }
        if (error == E2BIG || (error == EINVAL && !last))
            error = 0;
    }
    if (!error)
        error = convert_step(input, converter, NULL, 0);
    if (error && error != ENOMEM) {
        input_fail_at(input, span_of_area(&input->decoded), input->decoded.size, "");
        error_append(&input->io->error,
                     error == EINVAL
                         ? "the file ends within a %s character"
                         : "the text is not valid %s; name its encoding with --encoding",
                     name);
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

static bool fail_malformed(const struct input *input, size_t offset)
{
    input_fail_at(input, input->text, offset, "");
    error_append(&input->io->error,
                 "byte 0x%02X is not valid UTF-8; mend it, or name the file's encoding with "
                 "--encoding",
                 (unsigned char)input->text.bytes[offset]);
    return false;
}

static bool decode_as(struct input *input, const struct encoding *encoding)
{
    if (!is_utf8(encoding->name) && !transcode(input, encoding))
        return false;
    /* Converted text is checked too: iconv lets code points beyond Unicode through. */
    size_t offset = survey_text(input->io, input->text).first_malformed;
    return offset == SURVEY_NONE || fail_malformed(input, offset);
}

static bool is_binary_byte(char byte)
{
    unsigned char code = (unsigned char)byte;
    return code < ' ' && !(code >= '\t' && code <= '\r') && code != 0x1a && code != 0x1b;
}

/* Whether more than one in `ratio` of the first bytes are such as text does not have. */
static bool looks_binary(struct span text, size_t ratio)
{
    size_t size = min64(text.size, HEAD_SIZE);
    size_t binary = 0;
    for (size_t i = 0; i < size; i++)
        binary += is_binary_byte(text.bytes[i]);
    return binary * ratio > size;
}

/* UTF-16 without a mark shows as zeros that fall on one side of the pairs of bytes. */
static bool looks_like_utf16(struct span text, bool big_endian)
{
    size_t units = min64(text.size, HEAD_SIZE) / 2;
    size_t ascii = 0;
    size_t odd = 0;
    size_t breaks = 0;
    for (size_t i = 0; i < units; i++) {
        char low = text.bytes[2 * i + big_endian];
        char high = text.bytes[2 * i + !big_endian];
        if (high == 0 && is_binary_byte(low))
            return false;
        ascii += high == 0;
        odd += low == 0;
        breaks += high != 0 && (low == '\n' || high == '\n');
    }
    return text.size % 2 == 0 && ascii >= 2 && ascii * 16 >= units && ascii > 4 * (odd + breaks);
}

static bool fail_binary(const struct input *input, size_t offset)
{
    static const struct {
        struct span start;
        const char *advice;
    } kinds[] = {
        {{"PK\3\4", 4}, "it is a zip archive or a spreadsheet: unpack it, or save it as CSV"},
        {{"\xd0\xcf\x11\xe0", 4}, "it is an Office document: save it as CSV"},
        {{"PAR1", 4}, "it starts as Parquet does, but its end is missing"},
        {{"BZh", 3}, "it is a bzip2 archive: pipe it through bzcat"},
    };
    const char *advice = "if it is text after all, name its encoding with --encoding";
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (starts_with(input->text, kinds[i].start))
            advice = kinds[i].advice;
    input_fail_at(input, input->text, offset, "this is a binary file, not text; ");
    error_append(&input->io->error, "%s", advice);
    return false;
}

static bool decode_unmarked(struct input *input)
{
    struct span text = input->text;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (marks[i].encoding.unit_size == 2 &&
            looks_like_utf16(text, marks[i].encoding.big_endian))
            return transcode(input, &marks[i].encoding);

    struct survey found = survey_text(input->io, text);
    bool has_nul = found.first_nul != SURVEY_NONE;
    if (found.malformed ? has_nul || looks_binary(text, 20) : has_nul && looks_binary(text, 5))
        return fail_binary(input, min64(found.first_nul, found.first_malformed));
    if (has_nul)
        io_warn(input->io, "%s, line %" PRIu64 ": the text holds a NUL byte", input->name,
                input_line_at(input, text, found.first_nul));
    if (!found.malformed)
        return true;
    /* Other encodings form UTF-8 characters only by rare accident, so this is damaged UTF-8. */
    if (found.multibyte >= found.malformed)
        return fail_malformed(input, found.first_malformed);
    if (!transcode(input, &(struct encoding){"Windows-1252", 1, false}))
        return false;
    io_warn(input->io,
            "%s, line %" PRIu64 ": not UTF-8, so the file is read as Windows-1252; "
            "--encoding names another",
            input->name, input_line_at(input, text, found.first_malformed));
    return true;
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
    const char *name = input->spec->encoding;
    if (!name)
        return decode_unmarked(input);
    struct encoding encoding = {name, 1, false};
    if (!is_utf8(name) && !describe(name, &encoding))
        return error_set(&input->io->error, SSJOIN_ERROR_INPUT, "%s: cannot convert from %s",
                         input->name, name);
    return decode_as(input, &encoding);
}
