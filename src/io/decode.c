/* From raw bytes to UTF-8 text: a byte-order mark or the user names the encoding, or it is UTF-8.
 */
#include "encoding.h"
#include "scan.h"
#include "stages.h"
#include "utf8_check.h"

#include <errno.h>

/* Converts `size` bytes, or with `in` NULL what the converter holds back. Returns an errno. */
static int convert_step(struct input *input, struct charset *charset, const char **in, size_t size)
{
    struct area *out = &input->decoded;
    if (!area_reserve(&input->io->store, out, CHARSET_GROWTH * (size + 1), &input->io->error))
        return ENOMEM;
    char *to = out->bytes + out->size;
    int error = charset_convert(charset, in, size, &to);
    out->size = (size_t)(to - out->bytes);
    return error;
}

static const char *option_of(const struct input *input)
{
    return input->spec->side == INPUT_RIGHT ? "--right-encoding" : "--encoding";
}

static bool convert(struct input *input, struct charset *converter, const char *name)
{
    const char *in = input->text.bytes;
    size_t since_trim = 0;
    const char *end = in + input->text.size;
    int error = 0;
    while (in < end && !error) {
        size_t size = min64((size_t)(end - in), CHARSET_STEP);
        bool last = in + size == end;
        error = convert_step(input, converter, &in, size);
        store_walked(&input->io->store, &since_trim, 3 * size);
        if (error == EINVAL && !last)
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
    struct charset *converter = encoding_open(encoding->name);
    if (!converter)
        return io_fail_system(input->io, "convert from", encoding->name, errno);
    bool ok = convert(input, converter, encoding->name);
    charset_close(converter);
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
    if (strncmp(input->text.bytes, PARQUET_MAGIC, min64(input->text.size, PARQUET_MAGIC_SIZE)) == 0)
        return error_append(error, "; Parquet is read from its end, so give the path of a whole "
                                   "file, not a pipe or an archive");
    if (byte == 0)
        error_append(error,
                     "; if the file is not binary, add %s utf-16le for UTF-16, or %s utf-8 to "
                     "allow such bytes",
                     option, option);
    else
        error_append(
            error,
            "; for a CSV file from Excel, add %s windows-1252 if it was saved in a "
            "Western language, or the code page of its own, such as windows-1251, cp932 "
            "or gbk. A binary file, such as an .xls spreadsheet, must be saved as text first",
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
    if (!encoding_is_utf8(encoding->name) && !transcode(input, encoding))
        return false;
    /* Converted text is checked too: iconv lets code points beyond Unicode through. */
    size_t offset = utf8_find_invalid(input->io, input->text);
    if (!input->mark_size && !input->spec->encoding)
        offset = min64(offset, find_wide_nul(input->text));
    return offset == input->text.size || fail_byte(input, offset);
}

bool decode_text(struct input *input)
{
    struct encoding encoding;
    const char *name = input->spec->encoding ? input->spec->encoding : "UTF-8";
    input->mark_size = encoding_of_mark(input->raw, &encoding);
    input->text =
        (struct span){input->raw.bytes + input->mark_size, input->raw.size - input->mark_size};
    return (input->mark_size || encoding_find(name, &encoding, &input->io->error)) &&
           decode_as(input, &encoding);
}
