#include "values.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Reads digits, and steps over them. False if there are none or they spell more than `most`. */
static bool take_number(const char **at, uint64_t most, uint64_t *number)
{
    const char *start = *at;
    for (*number = 0; is_digit(**at); ++*at)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **at - '0', number))
            return false;
    return *at > start && *number <= most;
}

static bool fail_value(const struct values *from, enum option option, const char *text,
                       const char *expected)
{
    return error_misuse(from->error, "bad --%s '%s': give %s", option_name(option), text, expected);
}

bool value_number(const struct values *from, enum option option, uint32_t least, uint32_t most,
                  uint32_t *number)
{
    const char *text = argument(from->arguments, option);
    const char *at = text;
    uint64_t value = 0;
    if (!text)
        return true;
    if (!take_number(&at, most, &value) || *at || value < least) {
        fail_value(from, option, text, "a whole number");
        error_append(from->error, " from %" PRIu32 " to %" PRIu32, least, most);
        return false;
    }
    *number = (uint32_t)value;
    return true;
}

/* K, KB and KiB all mean 1,024 bytes, and so on. */
static bool parse_size(const char *at, uint64_t *bytes)
{
    static const char units[] = "KMGTP";
    uint64_t whole = 0;
    if (!take_number(&at, UINT64_MAX, &whole))
        return false;
    double size = (double)whole;
    if (*at == '.') {
        double place = 1;
        while (is_digit(*++at)) {
            place /= 10;
            size += (*at - '0') * place;
        }
    }
    at += *at == ' ';
    const char *unit = *at ? strchr(units, toupper((unsigned char)*at)) : NULL;
    if (unit) {
        size *= (double)((uint64_t)1 << 10 * (unit - units + 1));
        at += at[1] == 'i' ? 2 : 1;
    }
    if ((*at && strcasecmp(at, "B") != 0) || size > 0x1p62)
        return false;
    *bytes = (uint64_t)size;
    return true;
}

bool value_size(const struct values *from, enum option option, uint64_t least, uint64_t *bytes)
{
    const char *text = argument(from->arguments, option);
    if (!text || (parse_size(text, bytes) && *bytes >= least))
        return true;
    fail_value(from, option, text, "a size such as 512M or 8G");
    if (least >= MIB)
        error_append(from->error, ", at least %" PRIu64 "M", (uint64_t)(least / MIB));
    return false;
}

static const struct choice *find_choice(const struct choice *choice, const char *text, size_t size)
{
    for (; choice->name; choice++)
        if (strlen(choice->name) == size && strncasecmp(choice->name, text, size) == 0)
            return choice;
    return NULL;
}

static bool fail_choice(const struct values *from, enum option option, const char *text,
                        const struct choice *choices)
{
    fail_value(from, option, text, choices->name);
    for (const struct choice *choice = choices + 1; choice->name; choice++)
        error_append(from->error, "%s%s", choice[1].name ? ", " : " or ", choice->name);
    return false;
}

bool value_choice(const struct values *from, enum option option, const struct choice *choices,
                  unsigned *value)
{
    const char *text = argument(from->arguments, option);
    if (!text)
        return true;
    const struct choice *choice = find_choice(choices, text, strlen(text));
    if (!choice)
        return fail_choice(from, option, text, choices);
    *value = choice->value;
    return true;
}

bool value_bits(const struct values *from, enum option option, const struct choice *choices,
                uint32_t *bits)
{
    const struct names *uses = &from->arguments->values[option];
    for (size_t i = 0; i < uses->count; i++) {
        const char *at = uses->items[i];
        do {
            at += strspn(at, " ");
            size_t size = strcspn(at, ",");
            const struct choice *choice = find_choice(choices, at, size);
            if (!choice)
                return fail_choice(from, option, uses->items[i], choices);
            *bits |= choice->value;
            at += size;
        } while (*at++);
    }
    return true;
}

bool value_requirement(const struct values *from, size_t number, struct required *names,
                       ssjoin_requirement *requirement)
{
    /* From the end, since a column's name may have colons. */
    const char *text = from->arguments->values[OPTION_REQUIRE].items[number];
    const char *end = strrchr(text, ':');
    const char *start = end;
    while (start && start > text && start[-1] != ':')
        start--;
    if (!start || start - text < 2 || (size_t)(start - text) > sizeof names->column)
        return fail_value(from, OPTION_REQUIRE, text,
                          "COL:MEASURE:T, such as born:edits:1 or name:jaro-winkler:0.9");
    const struct choice *measure = find_choice(required_measures, start, (size_t)(end - start));
    if (!measure) {
        fail_choice(from, OPTION_REQUIRE, text, required_measures);
        error_append(from->error, " as its measure");
        return false;
    }
    snprintf(names->column, sizeof names->column, "%.*s", (int)(start - text - 1), text);
    names->measure = measure->name;
    *requirement = (ssjoin_requirement){(ssjoin_measure)measure->value, end + 1, 0};
    return true;
}

bool value_delimiter(const struct values *from, char *delimiter)
{
    const char *text = argument(from->arguments, OPTION_DELIMITER);
    if (!text)
        return true;
    if (strcasecmp(text, "tab") == 0 || strcmp(text, "\\t") == 0)
        text = "\t";
    if ((signed char)text[0] <= 0 || text[1] || strchr("\"\r\n", text[0]))
        return fail_value(from, OPTION_DELIMITER, text,
                          "'tab', or one ASCII character that is not a quote or a line break");
    *delimiter = text[0];
    return true;
}

bool value_shard(const struct values *from, ssjoin_options *join)
{
    const char *text = argument(from->arguments, OPTION_SHARD);
    const char *at = text;
    uint64_t share = 0;
    uint64_t shares = 0;
    if (!text)
        return true;
    if (!take_number(&at, UINT32_MAX, &share) || *at++ != '/' ||
        !take_number(&at, UINT32_MAX, &shares) || *at || share == 0 || share > shares)
        return fail_value(from, OPTION_SHARD, text, "I/N with I from 1 to N, such as 2/7");
    join->shard = (uint32_t)share - 1;
    join->shards = (uint32_t)shares;
    return true;
}

static bool add_devices(const char *at, uint32_t devices[MAX_DEVICES], uint32_t *count)
{
    do {
        uint64_t index = 0;
        if (!take_number(&at, UINT32_MAX, &index) || (*at && *at != ',') || *count == MAX_DEVICES)
            return false;
        devices[(*count)++] = (uint32_t)index;
    } while (*at++);
    return true;
}

bool value_devices(const struct values *from, uint32_t devices[MAX_DEVICES],
                   ssjoin_context_options *context)
{
    const char *text = argument(from->arguments, OPTION_DEVICE);
    if (!text)
        return true;
    context->devices = devices;
    context->all_devices = strcasecmp(text, "all") == 0;
    return context->all_devices || add_devices(text, devices, &context->device_count) ||
           fail_value(from, OPTION_DEVICE, text,
                      "a number from --list-devices, several between commas, or 'all'");
}
