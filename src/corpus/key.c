#include "corpus/key.h"

#include "base/store.h"
#include "corpus/unicode.h"
#include "device/embedded.h"

#define MAX_EXPANSION 11   /* folded bytes for a byte */
#define NUMBER_ROOM 32     /* for a number's mark, sign and exponent */
#define NUMBER_MARK 0xFE   /* never occurs in UTF-8 */
#define NEGATIVE_MARK 0xFD /* nor does this */
#define EXPONENT_DIGITS 3  /* as many as a double's */

/* Appends the folded text. False if it is not UTF-8. */
static bool add_folded(struct excerpt text, u32 fold, struct key *out)
{
    u8 *start = out->bytes + out->length;
    u8 *end = start;
    for (u64 at = 0; at < text.length; at += sequence_length(text.bytes[at])) {
        u32 folded = fold_ascii(fold_table, fold, text.bytes[at] & 0x7FU);
        u8 ascii = (u8)folded;
        const u8 *bytes = &ascii;
        u32 length = folded != NONE;
        if (text.bytes[at] >= 0x80) {
            u32 code = decode_utf8(text.bytes + at, (u32)min64(text.length - at, 4));
            if (code == NONE)
                return false;
            bytes = fold_code(fold_table, fold, code, text.bytes + at, &length);
        }
        for (u32 i = 0; i < length; i++)
            if (bytes[i] != ' ' || (end > start && end[-1] != ' '))
                *end++ = bytes[i];
    }
    out->length += (u64)(end - start) - (end > start && end[-1] == ' ');
    return true;
}

struct text_cursor {
    const u8 *at;
    const u8 *end;
};

static bool skip(struct text_cursor *cursor, const char *text)
{
    size_t length = strlen(text);
    bool found = (size_t)(cursor->end - cursor->at) >= length && !memcmp(cursor->at, text, length);
    cursor->at += found ? length : 0;
    return found;
}

static struct excerpt skip_digits(struct text_cursor *cursor)
{
    const u8 *start = cursor->at;
    while (cursor->at < cursor->end && *cursor->at >= '0' && *cursor->at <= '9')
        cursor->at++;
    return (struct excerpt){start, (u64)(cursor->at - start)};
}

/* Returns whether the sign is a minus. */
static bool skip_sign(struct text_cursor *cursor)
{
    return !skip(cursor, "+") && (skip(cursor, "-") || skip(cursor, "\xE2\x88\x92"));
}

struct number {
    bool negative;
    struct excerpt whole;
    struct excerpt fraction;
    int32_t exponent;
};

/* Programs write a sign or a point with an exponent. Without either, 12e3 is likelier a code. */
static bool read_exponent(struct text_cursor *cursor, bool has_point, struct number *number)
{
    const u8 *start = cursor->at;
    bool negative = skip_sign(cursor);
    bool has_sign = cursor->at > start;
    struct excerpt digits = skip_digits(cursor);
    if (digits.length == 0 || digits.length > EXPONENT_DIGITS || !(has_sign || has_point))
        return false;
    for (u64 i = 0; i < digits.length; i++)
        number->exponent = 10 * number->exponent + (negative ? -1 : 1) * (digits.bytes[i] - '0');
    return true;
}

static struct text_cursor trimmed(struct excerpt text)
{
    struct text_cursor cursor = {text.bytes, text.bytes + text.length};
    while (cursor.at < cursor.end && *cursor.at <= ' ')
        cursor.at++;
    while (cursor.at < cursor.end && cursor.end[-1] <= ' ')
        cursor.end--;
    return cursor;
}

static bool read_number(struct excerpt text, struct number *number)
{
    struct text_cursor cursor = trimmed(text);
    *number = (struct number){.negative = skip_sign(&cursor)};
    number->whole = skip_digits(&cursor);
    bool has_point = skip(&cursor, ".");
    number->fraction = skip_digits(&cursor);
    if (number->whole.length + number->fraction.length == 0 ||
        (number->whole.length > 1 && number->whole.bytes[0] == '0'))
        return false;
    if ((skip(&cursor, "e") || skip(&cursor, "E")) && !read_exponent(&cursor, has_point, number))
        return false;
    return cursor.at == cursor.end;
}

/* Appends the significant digits, the sign and the power of ten. No digit is ever rounded. */
static void add_number(struct number number, struct key *out)
{
    out->bytes[out->length++] = NUMBER_MARK;
    u8 *start = out->bytes + out->length;
    u8 *end = start;
    int32_t exponent = number.exponent - (int32_t)number.fraction.length;
    for (u64 i = 0; i < number.whole.length + number.fraction.length; i++) {
        *end = i < number.whole.length ? number.whole.bytes[i]
                                       : number.fraction.bytes[i - number.whole.length];
        end += end > start || *end != '0';
    }
    for (; end > start && end[-1] == '0'; end--)
        exponent++;
    if (end > start) {
        *end++ = number.negative ? '-' : '+';
        end = (u8 *)copy_bytes((char *)end, &exponent, sizeof exponent);
    }
    out->length += (u64)(end - start);
}

/* Appends one key, or nothing if it is blank. False if it is not UTF-8. */
static bool add_key(struct excerpt text, u32 fold, struct key *out)
{
    struct number number;
    if (read_number(text, &number)) {
        add_number(number, out);
        return true;
    }
    /* Folding would drop the sign of -05 or of -5 C. */
    struct text_cursor cursor = trimmed(text);
    bool negative = skip_sign(&cursor) && skip_digits(&cursor).length > 0;
    u64 start = out->length;
    out->length += NUMBER_ROOM / 2;
    if (!add_folded(text, fold, out))
        return false;
    /* What folds to a number is one, such as (2001), or that in full-width digits. */
    struct excerpt folded = {out->bytes + start + NUMBER_ROOM / 2,
                             out->length - start - NUMBER_ROOM / 2};
    out->length = start;
    if (read_number(folded, &number)) {
        number.negative |= negative;
        add_number(number, out);
        return true;
    }
    if (negative)
        out->bytes[out->length++] = NEGATIVE_MARK;
    memmove(out->bytes + out->length, folded.bytes, folded.length);
    out->length += folded.length;
    return true;
}

bool key_read(struct key *key, const struct source *source, u32 record, struct keying keying,
              ssjoin_error *error)
{
    u32 keys = source->inputs[0].key_count;
    bool blank = false;
    key->length = 0;
    for (u32 k = 0; k < keys + keying.with_text; k++) {
        struct excerpt text = key_text(source, record, k);
        u64 before = key->length;
        u64 room = before + text.length * MAX_EXPANSION + NUMBER_ROOM;
        if (room > key->capacity && !array_reserve(&key->bytes, &key->capacity, room, 1))
            return error_no_memory(error);
        if (k == keys && !add_folded(text, keying.fold, key))
            return record_error(source, record, error, "the text is not valid UTF-8");
        if (k < keys && !add_key(text, keying.fold, key))
            return record_error(source, record, error, "the block key is not valid UTF-8");
        blank |= key->length == before;
        key->bytes[key->length++] = END_OF_RECORD;
    }
    key->length = blank ? 0 : key->length;
    return true;
}
