#include "escape.h"

#include "base/unicode.h"

static char *put_hex(char *out, const char *prefix, uint32_t byte)
{
    static const char digits[] = "0123456789abcdef";
    while (*prefix)
        *out++ = *prefix++;
    *out++ = digits[byte >> 4];
    *out++ = digits[byte & 15];
    return out;
}

static char *put_two(char *out, char first, char second)
{
    out[0] = first;
    out[1] = second;
    return out + 2;
}

/* `next` is what follows the control character. */
static bool control_passes(uint32_t code, const char *next, const char *end,
                           enum escape_style style)
{
    if (style == ESCAPE_TERMINAL || style == ESCAPE_CSV_TERMINAL)
        return code == '\t' || code == '\n' || (code == '\r' && next < end && *next == '\n');
    return style == ESCAPE_CSV;
}

static char *put_control(char *out, uint32_t code, enum escape_style style)
{
    switch (code) {
    case '\t':
        return put_two(out, '\\', 't');
    case '\n':
        return put_two(out, '\\', 'n');
    case '\r':
        return put_two(out, '\\', 'r');
    default:
        return put_hex(out, style == ESCAPE_JSON ? "\\u00" : "\\x", code);
    }
}

char *escape_character(char *out, const char **at, const char *end, enum escape_style style)
{
    const char *start = *at;
    uint32_t code = unicode_next(at, end);
    size_t size = (size_t)(*at - start);
    bool malformed = code >= 0x80 && size == 1; /* only in names from the command line */
    if (malformed || (unicode_is_control(code) && !control_passes(code, *at, end, style)))
        return put_control(out, code, style);
    if (code == '"' && (style == ESCAPE_CSV || style == ESCAPE_CSV_TERMINAL))
        return put_two(out, '"', '"');
    if ((code == '"' && style == ESCAPE_JSON) ||
        (code == '\\' && (style == ESCAPE_JSON || style == ESCAPE_TSV)))
        return put_two(out, '\\', *start);
    return copy_bytes(out, start, size);
}

static bool is_plain(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

void escape_text(struct writer *writer, struct span text, enum escape_style style)
{
    const char *at = text.bytes;
    const char *end = at + text.size;
    while (at < end) {
        size_t part = min64((size_t)(end - at), 1024);
        const char *stop = at + part;
        char *out = writer_room(writer, part * ESCAPE_MAX);
        while (at < stop) {
            if (is_plain(*at))
                *out++ = *at++;
            else
                out = escape_character(out, &at, end, style);
        }
        writer_advance(writer, out);
    }
}

/* Whether a spreadsheet would compute the text. A signed number is just a number. */
static bool is_formula(struct span text)
{
    const char *at = text.bytes;
    const char *end = at + text.size;
    if (at < end && (*at == '\t' || *at == '\r'))
        return true;
    while (at < end && (unsigned char)*at <= ' ')
        at++;
    if (at == end || (*at != '-' && *at != '+'))
        return at < end && (*at == '=' || *at == '@');
    size_t digits = 0;
    size_t points = 0;
    for (const char *rest = at + 1; rest < end; rest++) {
        digits += is_digit(*rest);
        points += *rest == '.';
    }
    return digits == 0 || points > 1 || 1 + digits + points < (size_t)(end - at);
}

/* The narrower rule for ids, which must join again: a sign or an @ counts only before a call of a
 * function, as in @SUM(1), or of a program, as in -cmd|x!y. */
static bool runs_code(struct span text)
{
    const char *at = text.bytes;
    const char *end = at + text.size;
    while (at < end && (unsigned char)*at <= ' ')
        at++;
    if (at == end || (*at != '-' && *at != '+' && *at != '@'))
        return at < end && *at == '=';
    bool has_name = false;
    for (; at < end; at++) {
        if ((*at == '(' && has_name) || (*at == '|' && memchr(at, '!', (size_t)(end - at))))
            return true;
        has_name |= ((*at | 0x20) >= 'a' && (*at | 0x20) <= 'z') || (*at & 0x80);
    }
    return false;
}

static bool needs_quotes(struct span text)
{
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.bytes[i];
        if (byte == ',' || byte == '"' || byte == ';' || (unsigned char)byte < ' ')
            return true;
    }
    return false;
}

static inline void put_cell(struct writer *writer, struct span text, enum file_format format,
                            bool is_guarded)
{
    bool is_csv = format == FORMAT_CSV;
    bool quoted = format == FORMAT_JSONL || (is_csv && needs_quotes(text));
    enum escape_style style = format == FORMAT_JSONL ? ESCAPE_JSON : ESCAPE_TSV;
    if (is_csv)
        style = writer->output->is_terminal ? ESCAPE_CSV_TERMINAL : ESCAPE_CSV;
    if (quoted)
        writer_put_byte(writer, '"');
    if (is_guarded)
        writer_put_byte(writer, '\'');
    escape_text(writer, text, style);
    if (quoted)
        writer_put_byte(writer, '"');
}

void escape_cell(struct writer *writer, struct span text, enum file_format format)
{
    put_cell(writer, text, format, format == FORMAT_CSV && is_formula(text));
}

void escape_id(struct writer *writer, struct span text, enum file_format format)
{
    bool is_guarded = format == FORMAT_CSV && runs_code(text);
    if (is_guarded)
        writer->output->guarded_ids++;
    put_cell(writer, text, format, is_guarded);
}
