#include "names.h"

#include "base/unicode.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

#define END_OF_NAME 0U /* a NUL in a name is a blank */
#define MAX_DECOMPOSED 4
#define MOST_LISTED 100
#define LISTED_SIZE ((size_t)64) /* bytes of a name in a message */

static uint32_t lower(uint32_t code)
{
    if (code < 0x80)
        return code >= 'A' && code <= 'Z' ? code + ('a' - 'A') : code;
    return (uint32_t)utf8proc_tolower(utf8proc_toupper((utf8proc_int32_t)code));
}

static bool is_blank(uint32_t code)
{
    return code <= ' ' || code == 0xa0 || (code >= 0x2000 && code <= 0x200b) || code == 0x202f ||
           code == 0x3000 || code == 0xfeff;
}

/* The next character in lower case. A run of blanks is one space, or nothing at either end. */
static uint32_t next_folded(struct span name, const char **at)
{
    const char *end = name.bytes + name.size;
    const char *start = *at;
    while (*at < end) {
        const char *here = *at;
        uint32_t code = unicode_next(at, end);
        if (is_blank(code))
            continue;
        if (here == start || start == name.bytes)
            return lower(code);
        *at = here;
        return ' ';
    }
    return END_OF_NAME;
}

/* The letter under a character's accents, or END_OF_NAME if it is just an accent. */
static uint32_t base_letter(uint32_t code)
{
    utf8proc_int32_t parts[MAX_DECOMPOSED] = {0};
    utf8proc_decompose_char((utf8proc_int32_t)code, parts, MAX_DECOMPOSED,
                            UTF8PROC_DECOMPOSE | UTF8PROC_STRIPMARK, NULL);
    return lower((uint32_t)parts[0]);
}

/* Sets `*unsure` if they first differ where composing accents could make them agree. */
static enum name_match compare_as_written(struct span a, struct span b, bool *unsure)
{
    if (a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0)
        return NAME_SAME;
    const char *in_a = a.bytes;
    const char *in_b = b.bytes;
    for (;;) {
        uint32_t x = next_folded(a, &in_a);
        uint32_t y = next_folded(b, &in_b);
        if (x == END_OF_NAME && y == END_OF_NAME)
            return NAME_ALIKE;
        if (x == y)
            continue;
        if ((x | y) >= 0x80) {
            x = base_letter(x);
            y = base_letter(y);
            *unsure = x == y || x == END_OF_NAME || y == END_OF_NAME;
        }
        return NAME_DIFFERENT;
    }
}

/* The name in Unicode's composed form (NFC), or as it is if it is too long or not UTF-8. */
static struct span compose(struct span name, utf8proc_int32_t buffer[NAME_MAX_SIZE])
{
    utf8proc_ssize_t size =
        utf8proc_decompose((const utf8proc_uint8_t *)name.bytes, (utf8proc_ssize_t)name.size,
                           buffer, NAME_MAX_SIZE, UTF8PROC_COMPOSE);
    if (size >= 0 && size < NAME_MAX_SIZE)
        size = utf8proc_reencode(buffer, size, UTF8PROC_COMPOSE);
    else
        size = -1;
    return size < 0 ? name : (struct span){(const char *)buffer, (size_t)size};
}

/* This runs for each key of each JSON row, so composing is left for when it can matter. */
enum name_match name_compare(struct span a, struct span b)
{
    bool unsure = false;
    enum name_match match = compare_as_written(a, b, &unsure);
    if (!unsure)
        return match;
    utf8proc_int32_t buffers[2][NAME_MAX_SIZE];
    match = compare_as_written(compose(a, buffers[0]), compose(b, buffers[1]), &unsure);
    return match == NAME_SAME ? NAME_EQUIVALENT : match;
}

size_t name_as_number(struct span name)
{
    size_t number = 0;
    for (size_t i = 0; i < name.size; i++) {
        if (name.bytes[i] < '0' || name.bytes[i] > '9' || number > UINT32_MAX)
            return 0;
        number = number * 10 + (size_t)(name.bytes[i] - '0');
    }
    return number;
}

void name_list(char *out, size_t size, struct span name, size_t number)
{
    static const char more[] = " and more";
    size_t used = number ? strlen(out) : 0;
    if (number < MOST_LISTED && size - used > 2 * LISTED_SIZE)
        snprintf(out + used, size - used, "%s'%.*s'", number ? ", " : "",
                 (int)(name.size < LISTED_SIZE ? name.size : LISTED_SIZE), name.bytes);
    else if (out[used - 1] == '\'')
        memcpy(out + used, more, sizeof more);
}
