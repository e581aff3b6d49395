/* The command line, split into options and files but not yet understood. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "io/input.h"

#include <stdio.h>

/* In the order of --help. */
enum option {
    OPTION_THRESHOLD,
    OPTION_MEASURE,
    OPTION_MAX_EDITS,
    OPTION_REQUIRE,
    OPTION_TOKENS,
    OPTION_QGRAM,
    OPTION_SHINGLE,
    OPTION_MULTISET,
    OPTION_KEEP,
    OPTION_FOLD,
    OPTION_COLUMN,
    OPTION_BLOCK,
    OPTION_BLOCK_ANY,
    OPTION_ID,
    OPTION_RIGHT_COLUMN,
    OPTION_RIGHT_BLOCK,
    OPTION_RIGHT_REQUIRE,
    OPTION_RIGHT_ID,
    OPTION_FORMAT,
    OPTION_DELIMITER,
    OPTION_NO_HEADER,
    OPTION_NO_QUOTES,
    OPTION_BACKSLASH_QUOTES,
    OPTION_ALLOW_MISSING_COLUMNS,
    OPTION_NA,
    OPTION_ENCODING,
    OPTION_RIGHT_ENCODING,
    OPTION_LINK,
    OPTION_TOP,
    OPTION_ONE_TO_ONE,
    OPTION_ALL_LEFT,
    OPTION_CLUSTERS,
    OPTION_DEDUP,
    OPTION_UNMATCHED,
    OPTION_HISTOGRAM,
    OPTION_EXPORT_SETS,
    OPTION_COUNT,
    OPTION_SAVE_INDEX,
    OPTION_INDEX,
    OPTION_ADD_TO_INDEX,
    OPTION_INDEX_INFO,
    OPTION_OUTPUT,
    OPTION_FORCE,
    OPTION_OUTPUT_FORMAT,
    OPTION_TEXT,
    OPTION_SHOW,
    OPTION_ORIGIN,
    OPTION_UNSORTED,
    OPTION_STATS,
    OPTION_QUIET,
    OPTION_DEVICE,
    OPTION_MAX_MEMORY,
    OPTION_MAX_DEVICE_MEMORY,
    OPTION_SHARD,
    OPTION_PORTABLE,
    OPTION_LIST_DEVICES,
    OPTION_SELF_TEST,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_END
};

struct arguments {
    struct names values[OPTION_END]; /* each use of each option; "" for a flag */
    struct names files;
};

/* `arguments` starts zeroed. */
bool arguments_split(struct arguments *arguments, ssjoin_error *error, int argc, char **argv);

/* The long name, without its dashes. */
const char *option_name(enum option option);

void arguments_print_help(FILE *file);

/* The option's last value, or NULL if it is not given. */
static inline const char *argument(const struct arguments *arguments, enum option option)
{
    const struct names *values = &arguments->values[option];
    return values->count ? values->items[values->count - 1] : NULL;
}

#endif
