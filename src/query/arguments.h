/* The values that a query has for its options, each checked by itself. */
#ifndef SSJOIN_QUERY_ARGUMENTS_H
#define SSJOIN_QUERY_ARGUMENTS_H

#include "base/error.h"
#include "base/option_text.h"
#include "base/util.h"
#include "query/options.h"

#define MAX_USES 64 /* of one option */

struct argument {
    char **items;
    u32 count;
    u64 number; /* an integer or a size; a choice's place, or in a list a bit for each */
};

/* Starts zeroed. */
struct arguments {
    bool spells_flags;
    struct argument of[OPTION_END];
    u32 devices[MAX_USES];
    u32 device_count;
};

bool arguments_set(struct arguments *arguments, enum option_id option, const char *value,
                   ssjoin_error *error);
void arguments_free(struct arguments *arguments);

static inline bool given(const struct arguments *arguments, enum option_id option)
{
    return arguments->of[option].count > 0;
}

/* The last value, or NULL. */
static inline const char *value_of(const struct arguments *arguments, enum option_id option)
{
    const struct argument *argument = &arguments->of[option];
    return argument->count ? argument->items[argument->count - 1] : NULL;
}

static inline ssjoin_names values_of(const struct arguments *arguments, enum option_id option)
{
    return (ssjoin_names){(const char *const *)arguments->of[option].items,
                          arguments->of[option].count};
}

/* An option's name as the client spells it, valid to the end of the block. */
#define SPELLED(arguments, option)                                                                 \
    ((arguments)->spells_flags ? FLAG_OF(&option_table[option]) : option_table[option].name)

/* Fails with "bad OPTION 'VALUE': give EXPECTED". */
bool refuse_value(const struct arguments *arguments, enum option_id option, const char *value,
                  const char *expected, ssjoin_error *error);

/* Appends "a, b or c" to the error. False. */
bool list_choices(const char *const *choices, ssjoin_error *error);

/* The place of a word among the choices, whatever its case, or -1. */
int find_choice(const char *const *choices, const char *word, size_t size);

/* Reads digits, and steps over them. False if there are none or they spell more than `most`. */
bool take_number(const char **at, u64 most, u64 *number);

#endif
