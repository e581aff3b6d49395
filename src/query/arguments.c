#include "query/arguments.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/names.h"

bool refuse_value(const struct arguments *arguments, enum option_id option, const char *value,
                  const char *expected, ssjoin_error *error)
{
    return error_misuse(error, "bad %s '%.1000s': give %s", SPELLED(arguments, option), value,
                        expected);
}

bool list_choices(const char *const *choices, ssjoin_error *error)
{
    for (size_t i = 0; choices[i]; i++)
        error_append(error, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    return false;
}

int find_choice(const char *const *choices, const char *word, size_t size)
{
    for (int i = 0; choices[i]; i++)
        if (name_compare(span_of(choices[i]), (struct span){word, size}) != NAME_DIFFERENT)
            return i;
    return -1;
}

bool take_number(const char **at, u64 most, u64 *number)
{
    const char *start = *at;
    for (*number = 0; is_digit(**at); ++*at)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **at - '0', number))
            return false;
    return *at > start && *number <= most;
}

/* K, KB and KiB all mean 1,024 bytes, and so on. */
static bool parse_size(const char *at, u64 *bytes)
{
    static const char units[] = "kmgtp";
    u64 whole = 0;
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
    const char *unit = strchr(units, *at | ' ');
    if (unit) {
        size *= (double)((u64)1 << 10 * (unit - units + 1));
        at += (at[1] | ' ') == 'i' ? 2 : 1;
    }
    at += (*at | ' ') == 'b';
    if (*at || size > 0x1p62)
        return false;
    *bytes = (u64)size;
    return true;
}

static bool parse_devices(struct arguments *arguments, const char *at)
{
    arguments->device_count = 0;
    if (name_compare(span_of(at), span_of("all")) != NAME_DIFFERENT)
        return true;
    do {
        u64 index = 0;
        if (!take_number(&at, UINT32_MAX, &index) || (*at && *at != ',') ||
            arguments->device_count == MAX_USES)
            return false;
        arguments->devices[arguments->device_count++] = (u32)index;
    } while (*at++);
    return true;
}

static void clear(struct argument *argument)
{
    while (argument->count)
        free(argument->items[--argument->count]);
}

static bool add_item(struct arguments *arguments, enum option_id option, const char *value,
                     ssjoin_error *error)
{
    struct argument *argument = &arguments->of[option];
    if (argument->count == MAX_USES)
        return error_misuse(error, "%s is given more often than the limit of %d",
                            SPELLED(arguments, option), MAX_USES);
    if (!argument->items)
        argument->items = calloc(MAX_USES, sizeof(char *));
    size_t size = strlen(value) + 1;
    char *copy = argument->items ? malloc(size) : NULL;
    if (!copy)
        return error_no_memory(error);
    if (!option_table[option].is_list)
        clear(argument);
    argument->items[argument->count++] = memcpy(copy, value, size);
    return true;
}

static bool add_choices(struct arguments *arguments, enum option_id option, const char *value,
                        ssjoin_error *error)
{
    const ssjoin_option *info = &option_table[option];
    u64 *number = &arguments->of[option].number;
    const char *at = value;
    do {
        size_t size = strcspn(at, info->is_list ? "," : "");
        int place = find_choice(info->choices, at, size);
        if (place < 0)
            return refuse_value(arguments, option, value, "", error) ||
                   list_choices(info->choices, error);
        *number = info->is_list ? *number | (u64)1 << place : (u64)place;
        if (!add_item(arguments, option, info->choices[place], error))
            return false;
        at += size;
    } while (*at++);
    return true;
}

bool arguments_set(struct arguments *arguments, enum option_id option, const char *value,
                   ssjoin_error *error)
{
    const ssjoin_option *info = &option_table[option];
    u64 *number = &arguments->of[option].number;
    const char *at = value;
    if (value && info->type == SSJOIN_OPTION_FLAG)
        return error_misuse(error, "%s takes no value", SPELLED(arguments, option));
    if (!value && info->type != SSJOIN_OPTION_FLAG && info->type != SSJOIN_OPTION_TABLE)
        return error_misuse(error, "%s needs a value: %s", SPELLED(arguments, option), info->value);
    if (!value)
        return add_item(arguments, option, "", error);
    if (info->type == SSJOIN_OPTION_CHOICE)
        return add_choices(arguments, option, value, error);
    if (info->type == SSJOIN_OPTION_INTEGER &&
        (!take_number(&at, info->most, number) || *at || *number < info->least))
        return refuse_value(arguments, option, value, "a whole number", error) ||
               error_append(error, " from %" PRIu64 " to %" PRIu64, info->least, info->most);
    if (info->type == SSJOIN_OPTION_SIZE && (!parse_size(value, number) || *number < info->least))
        return refuse_value(arguments, option, value, "a size such as 512M or 8G", error) ||
               error_append(error, ", at least %" PRIu64 "M", info->least / MIB);
    if (info->type == SSJOIN_OPTION_DEVICES && !parse_devices(arguments, value))
        return refuse_value(arguments, option, value,
                            "a device's number, several between commas, or 'all'", error);
    return add_item(arguments, option, value, error);
}

void arguments_free(struct arguments *arguments)
{
    for (enum option_id option = 0; option < OPTION_END; option++) {
        clear(&arguments->of[option]);
        free(arguments->of[option].items);
    }
}
