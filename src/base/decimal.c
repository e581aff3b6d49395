#include "base/decimal.h"

#include <utf8proc.h>

#include "base/util.h"

#define EXPONENT_DIGITS 3 /* as many as a double's */

static bool skip(struct span *rest, const char *text)
{
    size_t size = strlen(text);
    if (rest->size < size || memcmp(rest->bytes, text, size) != 0)
        return false;
    *rest = (struct span){rest->bytes + size, rest->size - size};
    return true;
}

static struct span skip_digits(struct span *rest)
{
    size_t size = 0;
    while (size < rest->size && is_digit(rest->bytes[size]))
        size++;
    *rest = (struct span){rest->bytes + size, rest->size - size};
    return (struct span){rest->bytes - size, size};
}

/* Returns whether the sign is a minus. */
static bool skip_sign(struct span *rest)
{
    return !skip(rest, "+") && (skip(rest, "-") || skip(rest, "\xE2\x88\x92"));
}

size_t leading_minus(struct span text)
{
    struct span rest = text;
    bool negative = skip_sign(&rest);
    size_t size = text.size - rest.size;
    int32_t next = 0;
    utf8proc_iterate((const uint8_t *)rest.bytes, (utf8proc_ssize_t)rest.size, &next);
    bool is_money = next > 0 && utf8proc_category(next) == UTF8PROC_CATEGORY_SC;
    return negative && (is_money || skip_digits(&rest).size) ? size : 0;
}

static bool read_exponent(struct span *rest, bool has_point, int64_t *exponent)
{
    size_t size = rest->size;
    int sign = skip_sign(rest) ? -1 : 1;
    bool has_sign = rest->size < size;
    struct span digits = skip_digits(rest);
    if (digits.size == 0 || digits.size > EXPONENT_DIGITS || !(has_sign || has_point))
        return false;
    for (size_t i = 0; i < digits.size; i++)
        *exponent = 10 * *exponent + (int64_t)sign * (digits.bytes[i] - '0');
    return true;
}

static void drop_zeros(struct decimal *number)
{
    struct span *parts = number->parts;
    for (size_t i = 0; i < 2 && (i == 0 || parts[0].size == 0); i++)
        while (skip(&parts[i], "0"))
            continue;
    for (size_t i = 2; i-- > 0 && (i == 1 || parts[1].size == 0);)
        for (; parts[i].size && parts[i].bytes[parts[i].size - 1] == '0'; parts[i].size--)
            number->exponent++;
    if (decimal_digits(number) == 0) {
        number->negative = false;
        number->exponent = 0;
    }
}

bool decimal_read(struct span text, struct decimal *number)
{
    struct span rest = span_trim(text);
    *number = (struct decimal){.negative = skip_sign(&rest)};
    struct span whole = number->parts[0] = skip_digits(&rest);
    bool has_point = skip(&rest, ".");
    number->parts[1] = skip_digits(&rest);
    if (decimal_digits(number) == 0 ||
        ((skip(&rest, "e") || skip(&rest, "E")) &&
         !read_exponent(&rest, has_point, &number->exponent)) ||
        rest.size)
        return false;
    number->is_padded = whole.size > 1 && whole.bytes[0] == '0';
    number->exponent -= (int64_t)number->parts[1].size;
    drop_zeros(number);
    return true;
}

size_t decimal_write(const struct decimal *number, const char *point, char *out)
{
    int64_t count = (int64_t)decimal_digits(number);
    int64_t whole = count + number->exponent; /* digits before the point */
    size_t length = 0;
    for (int64_t i = whole > 0 ? 0 : whole - 1; i < (whole > count ? whole : count); i++) {
        for (const char *at = point; i == whole && *at; at++, length++)
            if (out)
                out[length] = *at;
        if (out)
            out[length] = (char)(i < 0 ? '0' : decimal_digit(number, (size_t)i));
        length++;
    }
    return length;
}

void add_scaled(struct text *out, struct span digits, int32_t exponent)
{
    char
        written[512]; /* Arrow's decimals have up to 77 digits, and a scale of up to 100 is taken */
    struct decimal number = {.parts = {digits}, .exponent = exponent};
    text_add(out, written, decimal_write(&number, ".", written));
}
