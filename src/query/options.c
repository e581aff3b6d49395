#include "query/options.h"

#include <string.h>

#define TYPE(name) .type = SSJOIN_OPTION_##name
#define SCOPE(name) .scope = SSJOIN_SCOPE_##name
#define ASKS(name) SSJOIN_ASKS_##name
#define INTEGER(from, to) TYPE(INTEGER), .least = (from), .most = (to)
/* clang-format off */
#define CHOICE(...) TYPE(CHOICE), .choices = (const char *const[]){__VA_ARGS__, NULL}
/* clang-format on */

#define STORES (ASKS(SAVE) | ASKS(ADD) | ASKS(REMOVE))
#define REMEMBERED .is_remembered = true
#define SOME_PAIRS (ASKS(TOP) | ASKS(ONE_TO_ONE) | ASKS(ALL_LEFT))
#define NO_PAIRS (ASKS(CLUSTERS) | ASKS(DEDUP) | ASKS(UNMATCHED))
#define NO_TABLE (ASKS(OWN_ROWS) | ASKS(SETS) | ASKS(NO_JOIN))
#define RIGHT_ONLY .needs = ASKS(RIGHT), .refuses = ASKS(SEARCH)

const ssjoin_option option_table[OPTION_END] = {
#define OPTION(id, ...) [OPTION_##id] = {.name = __VA_ARGS__},
#include "query/option_table.h"
#undef OPTION
};

const ssjoin_option *ssjoin_option_at(size_t number)
{
    return number < OPTION_END ? &option_table[number] : NULL;
}

enum option_id option_find(const char *name)
{
    enum option_id option = 0;
    while (option < OPTION_END && strcmp(option_table[option].name, name) != 0)
        option++;
    return option;
}
