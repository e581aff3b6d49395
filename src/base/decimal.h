/* Plain decimal numbers in text, with no digit ever rounded. */
#ifndef SSJOIN_BASE_DECIMAL_H
#define SSJOIN_BASE_DECIMAL_H

#include "base/span.h"
#include "base/text.h"

/* Its significant digits are `parts` end to end, and it is those times 10 to the `exponent`. Zero
 * has none, and no sign. */
struct decimal {
    bool negative;
    bool is_padded; /* it was written with a leading zero, as a postcode is */
    struct span parts[2];
    int64_t exponent;
};

/* Such as -12, 2001.0 or 2.5e-3, between any blanks. Programs write a sign or a point with an
 * exponent; without either, 12e3 is likelier a code, and is no number. */
bool decimal_read(struct span text, struct decimal *number);

/* The bytes of a minus at the start of the text, if a digit or a currency follows it; else 0. */
size_t leading_minus(struct span text);

static inline size_t decimal_digits(const struct decimal *number)
{
    return number->parts[0].size + number->parts[1].size;
}

/* '0' past the last. */
static inline char decimal_digit(const struct decimal *number, size_t i)
{
    const struct span *parts = number->parts;
    return (char)(i < parts[0].size            ? parts[0].bytes[i]
                  : i < decimal_digits(number) ? parts[1].bytes[i - parts[0].size]
                                               : '0');
}

/* Writes it with no sign and no exponent unless `out` is NULL, and returns its length. */
size_t decimal_write(const struct decimal *number, const char *point, char *out);

/* Appends digits times 10 to the `exponent`, likewise, but keeping any final zeros. */
void add_scaled(struct text *out, struct span digits, int32_t exponent);

#endif
