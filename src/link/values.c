#include "link/values.h"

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
    while (text.bytes[digits] >= '0' && text.bytes[digits] <= '9')
        digits++;
    return (struct excerpt){text.bytes, digits == text.length - 2 ? digits : text.length};
}

bool value_date(struct key *folded, struct excerpt text, struct date *date, ssjoin_error *error)
{
    /* Not as a name, in which 5.3.1990 would lose its dots. */
    return text.length <= LONGEST_DATE && key_fold(folded, without_zero_fraction(text), 0, error) &&
           date_read((struct excerpt){folded->bytes, folded->length}, date);
}

bool value_fold(struct key *folded, struct excerpt text, ssjoin_error *error)
{
    return key_fold(folded, without_zero_fraction(text), FOLD_NAMES, error);
}

static u8 ascii_symbol(u32 byte)
{
    return (u8)(byte >= 'a' && byte <= 'z'   ? SYMBOL_A + byte - 'a'
                : byte >= '0' && byte <= '9' ? SYMBOL_ZERO + byte - '0'
                : byte == ' '                ? SYMBOL_SPACE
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
