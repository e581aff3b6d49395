#include "json.h"

#include "base/unicode.h"
#include "scan.h"

#include <limits.h>
#include <string.h>

/* ---- Decoding. It stays within the text even if that changed after it was checked. ---- */

/* The value of four hexadecimal digits, or -1. */
static int32_t read_hex(const char *at, const char *end)
{
    if (end - at < 4)
        return -1;
    int32_t value = 0;
    for (int i = 0; i < 4; i++) {
        int letter = at[i] | 0x20;
        if (is_digit(at[i]))
            value = value * 16 + (at[i] - '0');
        else if (letter >= 'a' && letter <= 'f')
            value = value * 16 + (letter - 'a' + 10);
        else
            return -1;
    }
    return value;
}

/* Reads the escape whose backslash is at `at`, and returns its end, or NULL if it is none. */
static inline const char *read_escape(const char *at, const char *end, uint32_t *code)
{
    static const char meanings[UCHAR_MAX + 1] = {
        ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
        ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    if (end - at < 2)
        return NULL;
    *code = (unsigned char)meanings[(unsigned char)at[1]];
    if (*code)
        return at + 2;
    int32_t high = at[1] == 'u' ? read_hex(at + 2, end) : -1;
    if (high < 0)
        return NULL;
    at += 6;
    *code = unicode_is_surrogate((uint32_t)high) ? UNICODE_REPLACEMENT : (uint32_t)high;
    if (high >= 0xd800 && high < 0xdc00 && end - at >= 6 && at[0] == '\\' && at[1] == 'u') {
        int32_t low = read_hex(at + 2, end);
        if (low >= 0xdc00 && low <= 0xdfff) {
            *code = (uint32_t)(0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00));
            at += 6;
        }
    }
    return at;
}

/* Decodes up to the closing quote or `end`, and returns that place. */
static const char *decode_until_quote(const char *at, const char *end, char **out)
{
    for (;;) {
        const char *stop = scan_find(at, end, '"', '\\', '\\');
        *out = copy_bytes(*out, at, (size_t)(stop - at));
        uint32_t code = 0;
        at = stop < end && *stop == '\\' ? read_escape(stop, end, &code) : NULL;
        if (!at)
            return stop;
        *out = unicode_write(*out, code);
    }
}

static char *decode_string(struct span cell, char *out)
{
    decode_until_quote(cell.bytes, cell.bytes + cell.size, &out);
    return out;
}

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static bool ends_word(char byte)
{
    return is_blank(byte) || byte == ',' || byte == ':' || byte == '[' || byte == ']' ||
           byte == '{' || byte == '}' || byte == '"';
}

static struct span word_at(const char *at, const char *end)
{
    const char *stop = at;
    while (stop < end && !ends_word(*stop))
        stop++;
    return (struct span){at, (size_t)(stop - at)};
}

/* Python writes a missing number as NaN. */
static bool is_null(struct span word)
{
    return span_is(word, "null") || span_is(word, "NaN");
}

static char *decode_nested(struct span cell, char *out)
{
    struct json_parser parser = {.at = cell.bytes + 1, .end = cell.bytes + cell.size};
    char *start = out;
    while (json_has_more(&parser)) {
        char *value = out + (out > start);
        char *stop = value;
        struct span word = word_at(parser.at, parser.end);
        if (*parser.at == '"') {
            parser.at = decode_until_quote(parser.at + 1, parser.end, &stop);
            parser.at += parser.at < parser.end;
        } else {
            if (!is_null(word))
                stop = copy_bytes(value, word.bytes, word.size);
            parser.at += max64(word.size, 1);
        }
        bool is_key = json_has_more(&parser) && *parser.at == ':';
        if (stop > value && !is_key) {
            if (value > out)
                *out = ' ';
            out = stop;
        }
    }
    return out;
}

/* ---- Checking ---- */

bool json_has_more(struct json_parser *parser)
{
    while (parser->at < parser->end && is_blank(*parser->at))
        parser->at++;
    return parser->at < parser->end;
}

static bool reject(struct json_parser *parser, const char *problem)
{
    /* What people add by hand gets its name. */
    const char *next = json_has_more(parser) ? parser->at : "";
    parser->problem = problem;
    if (*next && strchr("#/`", *next))
        parser->problem = "JSON allows no comments and no code fences";
    return false;
}

bool json_take(struct json_parser *parser, char byte)
{
    bool found = json_has_more(parser) && *parser->at == byte;
    parser->at += found;
    return found;
}

/* The opening quote has been taken. */
static bool read_string(struct json_parser *parser, struct cell *cell)
{
    *cell = (struct cell){.bytes = parser->at};
    for (;;) {
        parser->at = scan_find(parser->at, parser->end, '"', '\\', '\\');
        if (parser->at < parser->end && *parser->at == '"')
            break;
        uint32_t code = 0;
        const char *after = read_escape(parser->at, parser->end, &code);
        if (!after)
            return reject(parser, "a JSON string has a backslash that starts no escape");
        parser->at = after;
        cell->decode = decode_string;
    }
    cell->size = (size_t)(parser->at++ - cell->bytes);
    return true;
}

static bool take_digits(const char **at, const char *end)
{
    const char *start = *at;
    while (*at < end && is_digit(**at))
        ++*at;
    return *at > start;
}

static bool take_either(const char **at, const char *end, char a, char b)
{
    bool found = *at < end && (**at == a || **at == b);
    *at += found;
    return found;
}

static bool is_number(struct span word)
{
    const char *at = word.bytes;
    const char *end = at + word.size;
    take_either(&at, end, '-', '-');
    if (!take_digits(&at, end) || (take_either(&at, end, '.', '.') && !take_digits(&at, end)))
        return false;
    if (take_either(&at, end, 'e', 'E')) {
        take_either(&at, end, '+', '-');
        if (!take_digits(&at, end))
            return false;
    }
    return at == end;
}

static bool read_scalar(struct json_parser *parser, struct cell *cell)
{
    if (json_take(parser, '"'))
        return read_string(parser, cell);
    struct span word = word_at(parser->at, parser->end);
    *cell = is_null(word) ? (struct cell){0} : (struct cell){word.bytes, word.size, NULL};
    if (!is_number(word) && !is_null(word) && !span_is(word, "true") && !span_is(word, "false") &&
        !span_is(word, "Infinity") && !span_is(word, "-Infinity"))
        return reject(parser, "expected a JSON value");
    parser->at += word.size;
    return true;
}

static bool read_key(struct json_parser *parser, struct cell *key)
{
    if (!json_take(parser, '"'))
        return reject(parser, parser->at < parser->end && *parser->at == '}'
                                  ? "JSON allows no comma before a closing brace"
                                  : "expected a JSON key in double quotes");
    return read_string(parser, key) &&
           (json_take(parser, ':') || reject(parser, "expected ':' after a JSON key"));
}

/* The arrays and objects that are open within a member's value. */
struct nesting {
    char closers[INPUT_MAX_NESTING - 1]; /* the row's own object is the first level */
    size_t depth;
};

/* Takes the opening brackets and keys before a scalar or an empty array or object, and that. */
static bool descend(struct json_parser *parser, struct nesting *open)
{
    struct cell unused;
    for (;;) {
        bool in_object = open->depth > 0 && open->closers[open->depth - 1] == '}';
        if (in_object && !read_key(parser, &unused))
            return false;
        if (!json_has_more(parser) || (*parser->at != '[' && *parser->at != '{'))
            return read_scalar(parser, &unused);
        if (open->depth == sizeof open->closers)
            return reject(parser, "JSON is nested deeper than the limit of " IO_TEXT(
                                      INPUT_MAX_NESTING) " levels");
        char closer = *parser->at++ == '[' ? ']' : '}';
        if (json_take(parser, closer))
            return true;
        open->closers[open->depth++] = closer;
    }
}

static bool read_value(struct json_parser *parser, struct cell *cell)
{
    if (!json_has_more(parser) || (*parser->at != '[' && *parser->at != '{'))
        return read_scalar(parser, cell);
    const char *start = parser->at;
    struct nesting open;
    open.depth = 0;
    do {
        if (!descend(parser, &open))
            return false;
        while (open.depth > 0 && json_take(parser, open.closers[open.depth - 1]))
            open.depth--;
    } while (open.depth > 0 && json_take(parser, ','));
    *cell = (struct cell){start, (size_t)(parser->at - start), decode_nested};
    return open.depth == 0 || reject(parser, "expected ',' or a closing bracket in JSON");
}

bool json_read_object(struct json_parser *parser, json_member_fn *on_member, void *user)
{
    if (!json_take(parser, '{'))
        return reject(parser,
                      "expected a JSON object; give one on each line, or one array of them");
    if (!json_take(parser, '}')) {
        do {
            struct cell key;
            struct cell value;
            if (!read_key(parser, &key) || !read_value(parser, &value))
                return false;
            on_member(user, &key, &value);
        } while (json_take(parser, ','));
        if (!json_take(parser, '}'))
            return reject(parser, "expected ',' or '}' in a JSON object");
    }
    return true;
}

bool json_is_object(const struct cell *value)
{
    return value->decode == decode_nested && value->bytes[0] == '{';
}

bool json_is_array(const struct cell *value)
{
    return value->decode == decode_nested && value->bytes[0] == '[';
}

bool json_next_element(struct json_parser *parser, struct cell *element)
{
    while (json_take(parser, '[') || json_take(parser, ',') || json_take(parser, ']'))
        continue;
    return json_has_more(parser) && read_value(parser, element);
}
