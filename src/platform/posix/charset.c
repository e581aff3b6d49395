#include "platform/charset.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>

const char *const charset_names_advice = "`iconv -l` lists the names";

struct charset *charset_open(const char *name)
{
    iconv_t converter = iconv_open("UTF-8", name);
    return (intptr_t)converter == -1 ? NULL : (struct charset *)converter;
}

void charset_close(struct charset *charset)
{
    iconv_close((iconv_t)charset);
}

int charset_convert(struct charset *charset, const char **in, size_t size, char **out)
{
    size_t room = CHARSET_GROWTH * (size + 1);
    /* It does not write to the input. */
    return iconv((iconv_t)charset, (char **)in, &size, out, &room) == (size_t)-1 ? errno : 0;
}
