/* The system's converters from other encodings to UTF-8. */
#ifndef SSJOIN_PLATFORM_CHARSET_H
#define SSJOIN_PLATFORM_CHARSET_H

#include <stddef.h>

#define CHARSET_STEP 8192 /* the most bytes of input in a call */
#define CHARSET_GROWTH 16 /* the most bytes that one of those becomes */

struct charset;

/* Where a user finds the names. */
extern const char *const charset_names_advice;

/* NULL, with errno, on failure. */
struct charset *charset_open(const char *name);
void charset_close(struct charset *charset);

/* Moves both pointers on. With `in` NULL, writes what it holds back, and starts anew. Returns 0, or
 * EILSEQ at a bad character, or EINVAL at one that the input ends within. */
int charset_convert(struct charset *charset, const char **in, size_t size, char **out);

#endif
