#include "base/instant.h"

/* Takes `before` and then so many digits, or nothing. */
static bool take(struct span *rest, const char *before, size_t digits, u32 *number)
{
    size_t start = strlen(before);
    u32 value = 0;
    if (rest->size < start + digits || memcmp(rest->bytes, before, start) != 0)
        return false;
    for (size_t i = start; i < start + digits; i++) {
        if (rest->bytes[i] < '0' || rest->bytes[i] > '9')
            return false;
        value = 10 * value + (u32)(rest->bytes[i] - '0');
    }
    *number = value;
    *rest = (struct span){rest->bytes + start + digits, rest->size - start - digits};
    return true;
}

static bool skip(struct span *rest, const char *text)
{
    return take(rest, text, 0, &(u32){0});
}

/* Counts in years that start in March, so that a leap day comes last. */
static u64 count_days(u64 year, u64 month, u64 day)
{
    year += 400 - (month < 3);
    return 365 * year + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 +
           day;
}

static bool take_time(struct span *rest, struct instant *instant)
{
    u32 hour = 0;
    u32 minute = 0;
    u32 second = 0;
    if (!take(rest, "", 2, &hour) || !take(rest, ":", 2, &minute))
        return false;
    if (take(rest, ":", 2, &second) && skip(rest, "."))
        for (u32 place = 100000000, digit; take(rest, "", 1, &digit); place /= 10)
            instant->nanoseconds += digit * place;
    instant->seconds += 3600 * hour + 60 * minute + second;
    return true;
}

static void take_zone(struct span *rest, struct instant *instant)
{
    u32 hours = 0;
    u32 minutes = 0;
    skip(rest, " ");
    bool is_east = take(rest, "+", 2, &hours);
    if (!is_east && !take(rest, "-", 2, &hours)) {
        skip(rest, rest->size == 1 ? "Z" : "UTC");
        return;
    }
    take(rest, rest->size == 2 ? "" : ":", 2, &minutes);
    u64 offset = 3600 * hours + 60 * minutes;
    instant->seconds = is_east ? instant->seconds - offset : instant->seconds + offset;
}

bool instant_read(struct span text, struct instant *instant)
{
    u32 year = 0;
    u32 month = 1;
    u32 day = 1;
    *instant = (struct instant){.has_date = take(&text, "", 4, &year)};
    if (instant->has_date && (!take(&text, "-", 2, &month) || month < 1 || month > 12))
        return false;
    bool has_day = instant->has_date && take(&text, "-", 2, &day);
    instant->seconds = 86400 * count_days(year, month, day);
    if (!instant->has_date || (has_day && (skip(&text, "T") || skip(&text, " ")))) {
        if (!take_time(&text, instant))
            return false;
        take_zone(&text, instant);
    }
    return text.size == 0;
}
