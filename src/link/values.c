#include "link/values.h"

#include "base/decimal.h"
#include "corpus/unicode.h"

#define OTHERS (SYMBOLS - SYMBOL_OTHER)
#define LONGEST_DATE 40 /* bytes */
#define FIRST_IDEOGRAPH 0x2E80

/* A column of whole numbers that had a gap is often saved as 1990.0. */
static struct excerpt without_zero_fraction(struct excerpt text)
{
    if (text.length <= 2 || memcmp(text.bytes + text.length - 2, ".0", 2) != 0)
        return text;
    u64 digits = 0;
    while (is_digit(text.bytes[digits]))
        digits++;
    return (struct excerpt){text.bytes, digits == text.length - 2 ? digits : text.length};
}

bool value_date(struct key *folded, struct excerpt text, struct date *date, ssjoin_error *error)
{
    /* Not as a name, in which 5.3.1990 would lose its dots. */
    return text.length <= LONGEST_DATE && key_fold(folded, without_zero_fraction(text), 0, error) &&
           date_read((struct excerpt){folded->bytes, folded->length}, date);
}

/* A number with a point, between any currency and unit, such as $10.50 or 1.5 kg. */
struct quantity {
    struct excerpt before;
    struct decimal number;
    struct excerpt after;
};

static bool read_quantity(struct excerpt text, struct quantity *quantity)
{
    const u8 *end = text.bytes + text.length;
    const u8 *first = text.bytes;
    while (first < end && (*first == '$' || *first == '+' || *first >= 0x80))
        first++;
    const u8 *last = first;
    bool has_point = false;
    while (last < end && (is_digit(*last) || *last == '.' || *last == '-'))
        has_point |= *last++ == '.';
    for (const u8 *at = last; has_point && at < end; at++)
        if (is_digit(*at))
            return false;
    quantity->before = (struct excerpt){text.bytes, (u64)(first - text.bytes)};
    quantity->after = (struct excerpt){last, (u64)(end - last)};
    return has_point && is_digit(last[-1]) &&
           decimal_read((struct span){(const char *)first, (size_t)(last - first)},
                        &quantity->number) &&
           !quantity->number.is_padded;
}

static void write_quantity(struct key *folded, const struct quantity *quantity)
{
    folded->length = 0;
    key_add_folded(folded, quantity->before, FOLD_NAMES);
    folded->length += decimal_write(&quantity->number, ".", (char *)folded->bytes + folded->length);
    if (quantity->after.length && quantity->after.bytes[0] == ' ')
        folded->bytes[folded->length++] = ' ';
    key_add_folded(folded, quantity->after, FOLD_NAMES);
    folded->length -= folded->bytes[folded->length - 1] == ' ';
}

/* Folding alone would make -10.00, 10.00 and 1.000 one value, and 10.5 and 10.50 two. */
bool value_fold(struct key *folded, struct excerpt text, ssjoin_error *error)
{
    if (!key_fold(folded, without_zero_fraction(text), FOLD_NAMES, error))
        return false;
    struct span value = span_trim((struct span){(const char *)text.bytes, text.length});
    size_t minus = leading_minus(value);
    struct quantity quantity;
    bool is_negative = minus;
    if (read_quantity((struct excerpt){(const u8 *)value.bytes + minus, value.size - minus},
                      &quantity)) {
        write_quantity(folded, &quantity);
        is_negative = (minus || quantity.number.negative) && decimal_digits(&quantity.number);
    }
    if (is_negative) {
        memmove(folded->bytes + 1, folded->bytes, folded->length++);
        folded->bytes[0] = '-';
    }
    return true;
}

static u8 ascii_symbol(u32 byte)
{
    return (u8)(byte >= 'a' && byte <= 'z' ? SYMBOL_A + byte - 'a'
                : is_digit((int)byte)      ? SYMBOL_ZERO + byte - '0'
                : byte == ' '              ? SYMBOL_SPACE
                                           : SYMBOL_OTHER + byte % OTHERS);
}

u8 *value_symbols(struct excerpt folded, u8 *symbols, size_t room)
{
    const u8 *end = symbols + room;
    for (u64 at = 0; at < folded.length && symbols < end; at += sequence_length(folded.bytes[at])) {
        if (folded.bytes[at] < 0x80) {
            *symbols++ = ascii_symbol(folded.bytes[at]);
            continue;
        }
        u32 code = decode_utf8(folded.bytes + at, (u32)min64(folded.length - at, 4));
        *symbols++ = (u8)(SYMBOL_OTHER + code % OTHERS);
        if (code >= FIRST_IDEOGRAPH && symbols < end)
            *symbols++ = (u8)(SYMBOL_OTHER + code / OTHERS % OTHERS);
    }
    return symbols;
}
