#include "platform/charset.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "platform/windows/win32.h"

#define LONGEST_CHARACTER 4

/* Windows numbers these too, but does not convert them. The next number is big-endian. */
#define UTF_16 1200
#define UTF_32 12000

const char *const charset_names_advice =
    "give a code page, such as cp1252, or utf-16le, latin1, iso-8859-2, koi8-r, gbk or big5";

/* A charset is just its code page. */
struct charset *charset_open(const char *name)
{
    static const struct {
        const char *name;
        UINT page;
        bool takes_number; /* which is added */
    } known[] = {{"cp", 0, true},
                 {"windows-", 0, true},
                 {"ibm", 0, true},
                 {"iso-8859-", 28590, true},
                 {"latin1", 28591, false},
                 {"latin2", 28592, false},
                 {"ascii", 20127, false},
                 {"utf-16", UTF_16, false},
                 {"utf-16le", UTF_16, false},
                 {"utf-16be", UTF_16 + 1, false},
                 {"utf-32", UTF_32, false},
                 {"utf-32le", UTF_32, false},
                 {"utf-32be", UTF_32 + 1, false},
                 {"koi8-r", 20866, false},
                 {"koi8-u", 21866, false},
                 {"macintosh", 10000, false},
                 {"gbk", 936, false},
                 {"gb2312", 936, false},
                 {"gb18030", 54936, false},
                 {"big5", 950, false},
                 {"euc-kr", 949, false},
                 {"euc-jp", 20932, false}};
    for (size_t i = 0; i < ARRAYSIZE(known); i++) {
        size_t length = strlen(known[i].name);
        if (_strnicmp(name, known[i].name, length) != 0)
            continue;
        char *end = (char *)name + length;
        uintptr_t page = known[i].page + (known[i].takes_number ? strtoul(end, &end, 10) : 0);
        if (!*end && page > CP_THREAD_ACP &&
            ((page & ~1U) == UTF_16 || (page & ~1U) == UTF_32 || IsValidCodePage((UINT)page)))
            return (struct charset *)page;
    }
    errno = EINVAL;
    return NULL;
}

void charset_close(struct charset *charset)
{
    (void)charset;
}

/* Returns how many units of UTF-16 that gives, or 0 if it is not whole characters. */
static int widen_units(UINT page, const unsigned char *in, size_t size, wchar_t *wide)
{
    size_t unit = (page & ~1U) == UTF_16 ? 2 : 4;
    int count = 0;
    for (size_t at = 0; at < size && size % unit == 0; at += unit) {
        uint32_t code = 0;
        for (size_t i = 0; i < unit; i++)
            code = code << 8 | in[at + (page & 1 ? i : unit - 1 - i)];
        if (code > 0x10ffff || (unit == 4 && (code & ~0x7ffU) == 0xd800))
            return 0;
        if (code > 0xffff)
            wide[count++] = (wchar_t)(0xd7c0 + (code >> 10));
        wide[count++] = (wchar_t)(code > 0xffff ? 0xdc00 | (code & 0x3ff) : code);
    }
    return count;
}

static bool convert_all(UINT page, const char **in, size_t size, char **out)
{
    wchar_t wide[2 * CHARSET_STEP];
    int units = (page & ~1U) == UTF_16 || (page & ~1U) == UTF_32
                    ? widen_units(page, (const unsigned char *)*in, size, wide)
                    : MultiByteToWideChar(page, MB_ERR_INVALID_CHARS, *in, (int)size, wide,
                                          ARRAYSIZE(wide));
    int written = units ? WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, units, *out,
                                              CHARSET_GROWTH * (int)size, NULL, NULL)
                        : 0;
    *in += written ? size : 0;
    *out += written;
    return written > 0;
}

int charset_convert(struct charset *charset, const char **in, size_t size, char **out)
{
    UINT page = (UINT)(uintptr_t)charset;
    if (!in || size == 0)
        return 0;
    const char *end = *in + size;
    /* Windows does not say where it fails, so what is left goes a character at a time. */
    for (size_t cut = 0; cut < LONGEST_CHARACTER && cut < size; cut++)
        if (convert_all(page, in, size - cut, out))
            break;
    for (size_t length = 1; *in < end; length++) {
        if (length > LONGEST_CHARACTER || length > (size_t)(end - *in))
            return length > LONGEST_CHARACTER ? EILSEQ : EINVAL;
        if (convert_all(page, in, length, out))
            length = 0;
    }
    return 0;
}
