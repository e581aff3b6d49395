#include "encoding.h"

#include "base/util.h"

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

size_t encoding_of_mark(struct span bytes, struct encoding *encoding)
{
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        struct span mark = marks[i].bytes;
        if (bytes.size >= mark.size && memcmp(bytes.bytes, mark.bytes, mark.size) == 0) {
            *encoding = marks[i].encoding;
            return mark.size;
        }
    }
    return 0;
}

/* iconv lacks Python's spellings. Its Shift JIS has a yen sign for the backslash, which breaks
 * JSON; the programs that write that name mean Windows' code page. */
static const char *system_name(const char *name)
{
    static const char *const aliases[][2] = {{"utf8", "UTF-8"},      {"utf-8-sig", "UTF-8"},
                                             {"latin-1", "latin1"},  {"shift_jis", "CP932"},
                                             {"shift-jis", "CP932"}, {"sjis", "CP932"},
                                             {"ms_kanji", "CP932"},  {"csshiftjis", "CP932"}};
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (span_is_any_case(span_of(name), aliases[i][0]))
            return aliases[i][1];
    return name;
}

bool encoding_is_utf8(const char *name)
{
    return span_is_any_case(span_of(system_name(name)), "UTF-8");
}

struct charset *encoding_open(const char *name)
{
    return charset_open(system_name(name));
}

static bool decodes_line_feed(struct charset *charset, const struct encoding *shape)
{
    char unit[4] = {0};
    unit[shape->big_endian ? shape->unit_size - 1 : 0] = '\n';
    char text[2 * CHARSET_GROWTH * (sizeof unit + 1)] = {0};
    const char *in = unit;
    char *out = text;
    int error = charset_convert(charset, &in, shape->unit_size, &out);
    charset_convert(charset, NULL, 0, &out);
    return !error && out == text + 1 && text[0] == '\n';
}

static bool describe(const char *name, struct encoding *encoding)
{
    /* A suffix such as //IGNORE would drop bytes in silence. */
    struct charset *charset = *name && !strchr(name, '/') ? encoding_open(name) : NULL;
    if (!charset)
        return false;
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(marks) && !found; i++) {
        *encoding = marks[i].encoding;
        found = decodes_line_feed(charset, encoding);
    }
    encoding->name = name;
    charset_close(charset);
    return found;
}

bool encoding_find(const char *name, struct encoding *encoding, ssjoin_error *error)
{
    *encoding = (struct encoding){name, 1, false};
    return encoding_is_utf8(name) || describe(name, encoding) ||
           error_misuse(error, "cannot read the encoding '%s'; %s", name, charset_names_advice);
}

bool encoding_check(const char *name, ssjoin_error *error)
{
    return !name || encoding_find(name, &(struct encoding){0}, error);
}
