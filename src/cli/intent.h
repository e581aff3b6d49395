/* What the command line asks for, checked before anything is read. */
#ifndef CLI_INTENT_H
#define CLI_INTENT_H

#include "values.h"

enum action {
    ACTION_JOIN,
    ACTION_INDEX_INFO,
    ACTION_LIST_DEVICES,
    ACTION_SELF_TEST,
    ACTION_HELP,
    ACTION_VERSION
};

struct intent {
    enum action action;
    uint32_t devices[MAX_DEVICES];
    ssjoin_context_options context;
    ssjoin_options join; /* without its callbacks; `max_memory` is the whole command's, or 0 */
    ssjoin_requirement requirements[SSJOIN_MAX_REQUIREMENTS];
    struct required required[SSJOIN_MAX_REQUIREMENTS];
    struct input_spec inputs[2]; /* `may_be_lines` as far as the options tell */
    uint32_t input_count;

    const char *index_path;      /* may be NULL */
    bool loads;                  /* it exists already */
    bool searches;               /* it stands for RIGHT */
    bool stores;                 /* it gets the input's rows, or those that --dedup keeps */
    ssjoin_options tokenization; /* as given */
    bool names_tokens;

    bool dedup;
    bool unmatched; /* the library's answer may be one-to-one */
    bool histogram; /* and here also top or links */
    bool count;
    const char *output_path;        /* NULL: standard output */
    enum file_format output_format; /* FORMAT_UNKNOWN if nothing names one */
    bool force;
    bool text;
    bool origin;
    bool stats;
    bool quiet;
};

/* `intent` starts zeroed, and then points into `argv` and into itself. */
bool intent_parse(struct intent *intent, ssjoin_error *error, int argc, char **argv);

static inline bool intent_has_right(const struct intent *intent)
{
    return intent->input_count == 2 || intent->searches;
}

static inline bool intent_joins(const struct intent *intent)
{
    return !intent->stores || intent->dedup;
}

static inline bool intent_links(const struct intent *intent)
{
    return intent->join.flags & SSJOIN_LINK;
}

/* Whether the answer is the input's own rows. */
static inline bool intent_copies_rows(const struct intent *intent)
{
    return (intent->dedup || intent->unmatched) && !intent->count;
}

#endif
