/* The command line as a checked query and its files. */
#ifndef CLI_COMMAND_LINE_H
#define CLI_COMMAND_LINE_H

#include "io/spec.h"

enum action {
    ACTION_JOIN,
    ACTION_INDEX_INFO,
    ACTION_COMPACT_INDEX,
    ACTION_LIST_DEVICES,
    ACTION_SELF_TEST,
    ACTION_BENCHMARK,
    ACTION_SHORT_HELP,
    ACTION_HELP,
    ACTION_VERSION
};

struct command_line {
    enum action action;
    ssjoin_query *query;
    const ssjoin_request *request;
    struct input_spec inputs[2];
    uint32_t input_count;
};

/* `line` starts zeroed, and then points into `argv`. Free its query even after a failure. */
bool command_line_parse(struct command_line *line, const ssjoin_client *client, int argc,
                        char **argv, ssjoin_error *error);

/* An option's last value, which for a flag is "", or NULL if it is not given. */
const char *command_line_get(const struct command_line *line, const char *name);

#define ASKS_FOR(line, what) (((line)->request->asks & SSJOIN_ASKS_##what) != 0)

/* Whether the output is the input's own rows. */
static inline bool copies_rows(const struct command_line *line)
{
    return (ASKS_FOR(line, DEDUP) || ASKS_FOR(line, UNMATCHED)) && !ASKS_FOR(line, COUNT);
}

#endif
