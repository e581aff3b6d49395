#include "link/dates.h"

#define CENTURY_PIVOT 35 /* a year of two digits below this is after 2000 */

struct part {
    u32 value;
    u32 digits; /* 0 for a month's name */
};

/* From 1, or 0. */
static u32 month_named(const u8 *word, size_t length)
{
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
    for (u32 i = 0; length >= 3 && i < COUNT_OF(names); i++)
        if (length <= strlen(names[i]) && !memcmp(word, names[i], length))
            return i + 1;
    return 0;
}

static bool is_ordinal_suffix(const u8 *word, size_t length)
{
    return length == 2 && (!memcmp(word, "st", 2) || !memcmp(word, "nd", 2) ||
                           !memcmp(word, "rd", 2) || !memcmp(word, "th", 2));
}

/* Returns how many parts there are, or 0 if anything else is there. */
static u32 read_parts(struct excerpt text, struct part parts[3])
{
    u32 count = 0;
    const u8 *end = text.bytes + text.length;
    for (const u8 *at = text.bytes; at < end; at += at < end && *at == ' ') {
        const u8 *start = at;
        struct part part = {0};
        for (; at < end && *at != ' ' && is_digit(*at) == is_digit(*start); at++)
            part = (struct part){10 * part.value + *at - '0', part.digits + 1};
        size_t length = (size_t)(at - start);
        if (!is_digit(*start))
            part = (struct part){month_named(start, length), 0};
        bool is_midnight = count == 3 && part.value == 0 && (part.digits || length == 1);
        if (is_midnight || (count && is_ordinal_suffix(start, length)))
            continue;
        if (count == 3 || (!part.digits && !part.value))
            return 0;
        parts[count++] = part;
    }
    return count;
}

static bool is_year(u32 value)
{
    return value >= 1000 && value < 2200;
}

bool date_read(struct excerpt text, struct date *date)
{
    struct part p[3];
    u32 count = read_parts(text, p);
    if (count == 1) {
        *date = (struct date){p[0].value / 10000, p[0].value / 100 % 100, p[0].value % 100, false};
        return p[0].digits == DATE_DIGITS && is_year(date->year);
    }
    if (count != 3 || p[1].digits > 2)
        return false;
    if (p[0].digits == 4) {
        *date = (struct date){p[0].value, p[1].value, p[2].value, false};
        return is_year(date->year) && p[2].digits && p[2].digits <= 2;
    }
    *date = (struct date){p[2].value, p[1].value, p[0].value, p[0].digits && p[1].digits};
    if (!p[0].digits)
        *date = (struct date){p[2].value, p[0].value, p[1].value, false};
    if (p[2].digits == 2)
        date->year += date->year < CENTURY_PIVOT ? 2000 : 1900;
    return is_year(date->year) && p[0].digits <= 2 && p[2].digits <= 4;
}

void date_write(struct date date, enum date_order order, u8 digits[DATE_DIGITS])
{
    bool swapped = date.is_ambiguous && order == MONTH_FIRST;
    u32 month = swapped ? date.day : date.month;
    u32 day = swapped ? date.month : date.day;
    if (order == EITHER_FIRST ? month > day : date.is_ambiguous && month > 12 && day <= 12) {
        u32 held = month;
        month = day;
        day = held;
    }
    u32 number = date.year * 10000 + month * 100 + day;
    for (u32 i = DATE_DIGITS; i-- > 0; number /= 10)
        digits[i] = (u8)('0' + number % 10);
}
