#include "names.h"

#include "unicode.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wctype.h>

#define END_OF_NAME UINT32_MAX

static locale_t unicode_locale;

static void load_locale(void)
{
    unicode_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static uint32_t lower(uint32_t code)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (code < 0x80)
        return code >= 'A' && code <= 'Z' ? code + ('a' - 'A') : code;
    pthread_once(&once, load_locale);
    return unicode_locale ? towlower_l(towupper_l(code, unicode_locale), unicode_locale) : code;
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

enum name_match name_compare(struct span a, struct span b)
{
    if (a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0)
        return NAME_SAME;
    const char *in_a = a.bytes;
    const char *in_b = b.bytes;
    for (;;) {
        uint32_t code = next_folded(a, &in_a);
        if (code != next_folded(b, &in_b))
            return NAME_DIFFERENT;
        if (code == END_OF_NAME)
            return NAME_ALIKE;
    }
}

struct span name_of_cell(const struct cell *cell, char buffer[NAME_MAX_SIZE])
{
    struct span text = {cell->bytes, cell->size};
    if (!cell->decode || cell->size > NAME_MAX_SIZE)
        return text;
    return (struct span){buffer, (size_t)(cell->decode(text, buffer) - buffer)};
}

size_t name_as_number(struct span name)
{
    size_t number = 0;
    for (size_t i = 0; i < name.size; i++) {
        if (name.bytes[i] < '0' || name.bytes[i] > '9' || number > INPUT_MAX_COLUMNS)
            return 0;
        number = number * 10 + (size_t)(name.bytes[i] - '0');
    }
    return number;
}
