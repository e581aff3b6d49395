/* The table of options. */
#ifndef SSJOIN_QUERY_OPTIONS_H
#define SSJOIN_QUERY_OPTIONS_H

#include "ssjoin.h"

enum option_id {
#define OPTION(id, ...) OPTION_##id,
#include "query/option_table.h"
#undef OPTION
    OPTION_END
};

extern const ssjoin_option option_table[OPTION_END];

/* OPTION_END if there is none. */
enum option_id option_find(const char *name);

#endif
