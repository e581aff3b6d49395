#include "arrow/value_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/decimal.h"
#include "base/digits.h"
#include "base/unicode.h"

#define DAY_SECONDS 86400
#define UUID_BYTES 16

/* ---- Numbers ---- */

/* An integer of any width, over 10 to the `scale`. Arrow is little-endian wherever this runs. */
static void add_integer(struct text *out, struct span bytes, bool is_signed, int32_t scale)
{
    u32 words[8];
    bool negative = is_signed && bytes.bytes[bytes.size - 1] & 0x80;
    memset(words, negative ? 0xff : 0, sizeof words);
    memcpy(words, bytes.bytes, bytes.size);
    if (bytes.size <= sizeof(u64) && scale == 0) {
        u64 value = (u64)words[1] << 32 | words[0];
        char text[DIGITS_MAX] = "-";
        text_add(out, text,
                 (size_t)(digits_integer(text + negative, negative ? 0 - value : value) - text));
        return;
    }
    size_t count = divide_up(bytes.size, sizeof *words);
    for (u32 i = 0, carry = 1; negative && i < count; i++) {
        words[i] = ~words[i] + carry;
        carry &= words[i] == 0;
    }
    char digits[80];
    char *first = digits + sizeof digits;
    while (count) {
        u64 rest = 0;
        for (size_t i = count; i-- > 0; rest %= 10) {
            rest = rest << 32 | words[i];
            words[i] = (u32)(rest / 10);
        }
        *--first = (char)('0' + rest);
        while (count && words[count - 1] == 0)
            count--;
    }
    text_add(out, "-", negative);
    add_scaled(out, (struct span){first, (size_t)(digits + sizeof digits - first)}, -scale);
}

static double read_float(struct span bytes)
{
    uint16_t half = 0;
    float single = 0;
    double value = 0;
    memcpy(bytes.size == 2   ? (void *)&half
           : bytes.size == 4 ? (void *)&single
                             : &value,
           bytes.bytes, bytes.size);
    if (bytes.size > 2)
        return bytes.size == 4 ? single : value;
    int exponent = half >> 10 & 31;
    int fraction = half & 1023;
    value = exponent == 31
                ? (fraction ? NAN : INFINITY)
                : ldexp(fraction + (exponent ? 1024 : 0), exponent ? exponent - 25 : -24);
    return half >> 15 ? -value : value;
}

/* The fewest digits that read back as the value, which is above 0. Returns how many. */
static size_t shortest_digits(double value, bool is_double, char digits[40], int32_t *exponent)
{
    for (int decimals = is_double ? 14 : 5; decimals <= 16; decimals++) {
        (void)snprintf(digits, 40, "%.*e", decimals, value);
        if ((is_double ? strtod(digits, NULL) : strtof(digits, NULL)) == value)
            break;
    }
    /* The point is the locale's, so only the digits are taken. */
    const char *at = digits;
    size_t count = 0;
    for (; *at != 'e'; at++)
        if (is_digit(*at))
            digits[count++] = *at;
    *exponent = (int32_t)strtol(at + 1, NULL, 10);
    while (count > 1 && digits[count - 1] == '0')
        count--;
    return count;
}

/* pandas turns integers into floats when one is missing, and they must still read the same. */
static void add_float(struct text *out, struct span bytes, bool is_key)
{
    double value = read_float(bytes);
    if (!isfinite(value)) {
        if (isinf(value))
            text_format(out, "%sinf", value > 0 ? "" : is_key ? "minus " : "-");
        return;
    }
    if (value == floor(value) && fabs(value) < 0x1p63) {
        text_format(out, "%" PRId64, (int64_t)value);
        return;
    }
    char printed[40];
    int32_t exponent;
    size_t count = shortest_digits(fabs(value), bytes.size == 8, printed, &exponent);
    bool is_plain = exponent > -7 && exponent < 21;
    text_add(out, "-", value < 0);
    add_scaled(out, (struct span){printed, count}, (is_plain ? exponent : 0) + 1 - (int32_t)count);
    if (!is_plain)
        text_format(out, "e%+" PRId32, exponent);
}

/* ---- Times ---- */

/* Leaves the remainder, from 0 up, in *x. */
static int64_t divide_down(int64_t *x, int64_t by)
{
    int64_t quotient = *x / by - (*x % by < 0);
    *x = *x % by + (*x % by < 0 ? by : 0);
    return quotient;
}

static int64_t ticks_of_second(const struct arrow_type *type)
{
    int64_t ticks = 1;
    for (int32_t i = 0; i < type->scale; i++)
        ticks *= 10;
    return ticks;
}

/* Counts in years that start in March, so that a leap day comes last. */
static void add_date(struct text *out, int64_t days)
{
    days += 719468; /* from 0000-03-01 to 1970-01-01 */
    int64_t year = 400 * divide_down(&days, 146097);
    int64_t in_era = (days - days / 1460 + days / 36524 - days / 146096) / 365;
    days -= 365 * in_era + in_era / 4 - in_era / 100;
    int64_t month = (5 * days + 2) / 153;
    text_format(out, "%04" PRId64 "-%02d-%02d", year + in_era + (month >= 10),
                (int)(month + 2) % 12 + 1, (int)(days - (153 * month + 2) / 5 + 1));
}

static void add_fraction(struct text *out, int64_t ticks, int32_t digits)
{
    for (; ticks && ticks % 10 == 0; ticks /= 10)
        digits--;
    if (ticks)
        text_format(out, ".%0*" PRId64, (int)digits, ticks);
}

static void add_time(struct text *out, int64_t ticks, const struct arrow_type *type)
{
    int64_t seconds = divide_down(&ticks, ticks_of_second(type));
    text_format(out, "%02d:%02d:%02d", (int)(seconds / 3600), (int)(seconds / 60 % 60),
                (int)(seconds % 60));
    add_fraction(out, ticks, type->scale);
}

/* One with a zone is its instant in UTC. */
static void add_timestamp(struct text *out, struct arrow_value value, bool is_key)
{
    const struct arrow_type *type = value.type;
    bool has_zone = type->kind == ARROW_TIMESTAMP && type->schema->format[strlen("tss:")];
    int64_t ticks = arrow_integer(value);
    add_date(out, divide_down(&ticks, type->width == 4 ? 1 : DAY_SECONDS * ticks_of_second(type)));
    if (type->kind == ARROW_DATE || (ticks == 0 && !(has_zone && is_key)))
        return;
    text_add(out, " ", 1);
    add_time(out, ticks, type);
    text_add(out, "Z", has_zone);
}

static void add_seconds(struct text *out, struct arrow_value value)
{
    int64_t ticks = arrow_integer(value);
    u64 size = ticks < 0 ? 0 - (u64)ticks : (u64)ticks;
    u64 second = (u64)ticks_of_second(value.type);
    text_format(out, "%s%" PRIu64, ticks < 0 ? "-" : "", size / second);
    add_fraction(out, (int64_t)(size % second), value.type->scale);
}

/* ---- Bytes ---- */

void add_hex(struct text *out, struct span bytes)
{
    static const char digits[] = "0123456789abcdef";
    for (const u8 *at = (const u8 *)bytes.bytes; bytes.size--; at++)
        text_add(out, (char[]){digits[*at >> 4], digits[*at & 15]}, 2);
}

static bool is_text(struct span bytes, bool is_key)
{
    for (const char *at = bytes.bytes, *end = at + bytes.size; at < end;) {
        u32 code;
        size_t size = unicode_read(at, end, &code);
        if (size == 0 || (is_key && unicode_is_control(code)))
            return false;
        at += size;
    }
    return true;
}

/* Sixteen bytes that are no text are what a UUID is in most files. */
static bool add_binary(struct text *out, struct arrow_value value, bool is_key)
{
    struct span bytes = arrow_bytes(value);
    bool is_uuid = bytes.size == UUID_BYTES &&
                   arrow_metadata_is(value.type->schema, "ARROW:extension:name", "arrow.uuid");
    if (!is_uuid && is_text(bytes, is_key)) {
        text_add(out, bytes.bytes, bytes.size);
    } else if (bytes.size == UUID_BYTES) {
        for (size_t i = 0; i < UUID_BYTES; i += 2) {
            text_add(out, "-", i >= 4 && i <= 10);
            add_hex(out, (struct span){bytes.bytes + i, 2});
        }
        return is_key || is_uuid;
    } else {
        text_add(out, "0x", 2);
        add_hex(out, bytes);
        return is_key;
    }
    return true;
}

/* ---- Lists and structs ---- */

static struct arrow_range parts_of(struct arrow_value value)
{
    return value.type->kind == ARROW_LIST ? arrow_list_range(value)
                                          : (struct arrow_range){0, value.type->child_count};
}

static struct arrow_value part_at(struct arrow_value value, u64 i)
{
    return value.type->kind == ARROW_LIST ? arrow_item(value, i) : arrow_member(value, (u32)i);
}

bool arrow_is_empty(struct arrow_value value)
{
    if (!value.type)
        return true;
    if (value.type->kind == ARROW_FLOAT)
        return isnan(read_float(arrow_bytes(value)));
    if (value.type->kind == ARROW_STRING || value.type->kind == ARROW_BINARY)
        return arrow_bytes(value).size == 0;
    if (value.type->kind != ARROW_LIST && value.type->kind != ARROW_STRUCT)
        return false;
    struct arrow_range parts = parts_of(value);
    for (u64 i = parts.first; i < parts.first + parts.size; i++)
        if (!arrow_is_empty(part_at(value, i)))
            return false;
    return true;
}

static bool add_parts(struct text *out, struct arrow_value value, bool is_key)
{
    struct arrow_range parts = parts_of(value);
    size_t start = out->length;
    for (u64 i = parts.first; i < parts.first + parts.size; i++) {
        size_t before = out->length;
        text_add(out, " ", before > start);
        size_t after = out->length;
        if (!arrow_add_text(out, part_at(value, i), is_key))
            return false;
        out->length = out->length > after ? out->length : before;
    }
    return true;
}

bool arrow_add_text(struct text *out, struct arrow_value value, bool is_key)
{
    switch (value.type ? value.type->kind : ARROW_NULL) {
    case ARROW_BOOL:
        text_format(out, arrow_bit(value.array->buffers[1], value.at) ? "true" : "false");
        break;
    case ARROW_SIGNED:
    case ARROW_UNSIGNED:
    case ARROW_DECIMAL:
        add_integer(out, arrow_bytes(value), value.type->kind != ARROW_UNSIGNED, value.type->scale);
        break;
    case ARROW_FLOAT:
        add_float(out, arrow_bytes(value), is_key);
        break;
    case ARROW_DATE:
    case ARROW_TIMESTAMP:
        add_timestamp(out, value, is_key);
        break;
    case ARROW_TIME:
        add_time(out, arrow_integer(value), value.type);
        break;
    case ARROW_DURATION:
        add_seconds(out, value);
        break;
    case ARROW_STRING:
        text_add(out, arrow_bytes(value).bytes, arrow_bytes(value).size);
        break;
    case ARROW_BINARY:
        return add_binary(out, value, is_key);
    case ARROW_LIST:
    case ARROW_STRUCT:
        return add_parts(out, value, is_key);
    default:
        break;
    }
    return true;
}
