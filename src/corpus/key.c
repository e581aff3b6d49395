#include "corpus/key.h"

#include "base/decimal.h"
#include "corpus/unicode.h"
#include "device/embedded.h"

#define NUMBER_ROOM 32     /* for a number's mark, sign and exponent */
#define NUMBER_MARK 0xFE   /* never occurs in UTF-8 */
#define NEGATIVE_MARK 0xFD /* nor does this */

bool key_add_folded(struct key *out, struct excerpt text, u32 fold)
{
    u8 *start = out->bytes + out->length;
    u8 *end = start;
    u32 last = ' ';
    for (u64 at = 0; at < text.length;) {
        if (text.bytes[at] < 0x80) {
            u32 folded = fold_ascii(fold_table, fold, text.bytes[at++]);
            *end = (u8)folded;
            end += (folded != NONE) & ((folded != ' ') | (last != ' '));
            last = folded == NONE ? last : folded;
            continue;
        }
        u32 length;
        u32 code = decode_utf8(text.bytes + at, (u32)min64(text.length - at, 4));
        if (code == NONE)
            return false;
        const u8 *bytes = fold_code(fold_table, fold, code, text.bytes + at, &length);
        for (u32 i = 0; i < length; last = bytes[i++])
            if (bytes[i] != ' ' || last != ' ')
                *end++ = bytes[i];
        at += sequence_length(text.bytes[at]);
    }
    out->length += (u64)(end - start) - (end > start && end[-1] == ' ');
    return true;
}

/* Appends the significant digits, the sign and the power of ten. */
static void add_number(const struct decimal *number, struct key *out)
{
    char *end = (char *)out->bytes + out->length;
    *end++ = (char)NUMBER_MARK;
    for (size_t i = 0; i < decimal_digits(number); i++)
        *end++ = decimal_digit(number, i);
    *end++ = number->negative ? '-' : '+';
    end = copy_bytes(end, &number->exponent, sizeof number->exponent);
    out->length = (u64)((u8 *)end - out->bytes);
}

static bool read_number(struct excerpt text, struct decimal *number)
{
    return decimal_read((struct span){(const char *)text.bytes, text.length}, number) &&
           !number->is_padded;
}

/* Programs write a timestamp with as many zeros as its unit has. Gives its length without those,
 * without a midnight, and without the Z of UTC, which *zone then has. */
static u64 timestamp_length(struct excerpt text, struct excerpt *zone)
{
    static const char form[] = "0000-00-00 00:00:00.";
    const u64 seconds = strlen("0000-00-00 00:00:00");
    const u64 day = strlen("0000-00-00");
    if (text.length < seconds)
        return text.length;
    u64 length = text.length - (text.bytes[text.length - 1] == 'Z');
    for (u64 i = 0; i < max64(length, seconds); i++) {
        u8 wanted = i < strlen(form) ? (u8)form[i] : '0';
        if (wanted == '0' ? text.bytes[i] < '0' || text.bytes[i] > '9' : text.bytes[i] != wanted)
            return text.length;
    }
    *zone = (struct excerpt){text.bytes + length, text.length - length};
    while (length > seconds && (text.bytes[length - 1] == '0' || length == seconds + 1))
        length--;
    return length == seconds && !zone->length &&
                   memcmp(text.bytes + day, form + day, seconds - day) == 0
               ? day
               : length;
}

/* Appends one key, or nothing if it is blank. False if it is not UTF-8. */
static bool add_key(struct excerpt text, u32 fold, struct key *out)
{
    struct decimal number;
    if (read_number(text, &number)) {
        add_number(&number, out);
        return true;
    }
    /* Folding would drop the sign of -05 or of -5 C. */
    bool negative = leading_minus(span_trim((struct span){(const char *)text.bytes, text.length}));
    struct excerpt zone = {text.bytes, 0};
    text.length = timestamp_length(text, &zone);
    u64 start = out->length;
    out->length += NUMBER_ROOM / 2;
    if (!key_add_folded(out, text, fold) || !key_add_folded(out, zone, fold))
        return false;
    /* What folds to a number is one, such as (2001), or that in full-width digits. */
    struct excerpt folded = {out->bytes + start + NUMBER_ROOM / 2,
                             out->length - start - NUMBER_ROOM / 2};
    out->length = start;
    if (read_number(folded, &number)) {
        number.negative |= negative && decimal_digits(&number);
        add_number(&number, out);
        return true;
    }
    if (negative)
        out->bytes[out->length++] = NEGATIVE_MARK;
    memmove(out->bytes + out->length, folded.bytes, folded.length);
    out->length += folded.length;
    return true;
}

bool key_fold(struct key *key, struct excerpt text, u32 fold, ssjoin_error *error)
{
    u64 room = text.length * MAX_EXPANSION + 1;
    key->length = 0;
    if (room > key->capacity && !array_reserve(&key->bytes, &key->capacity, room, 1))
        return error_no_memory(error);
    return key_add_folded(key, text, fold);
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
        if (k == keys && !key_add_folded(key, text, keying.fold))
            return record_error(source, record, error, "the text is not valid UTF-8");
        if (k < keys && !add_key(text, keying.fold, key))
            return record_error(source, record, error, "the block key is not valid UTF-8");
        blank |= key->length == before;
        key->bytes[key->length++] = END_OF_RECORD;
    }
    key->length = blank ? 0 : key->length;
    return true;
}
