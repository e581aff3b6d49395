#include "pairs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 1 << 20,
    DECIMALS = 6,
};

static uint64_t take_number(const char **cursor)
{
    const char *at = *cursor;
    uint64_t number = 0;
    for (; *at >= '0' && *at <= '9'; at++)
        number = 10 * number + (uint64_t)(*at - '0');
    *cursor = at;
    return number;
}

/* `line` ends in a line feed. */
static bool parse_pair(const char *line, pair *found)
{
    const char *at = line;
    found->left = take_number(&at);
    if (*at++ != '\t')
        return false;
    found->right = take_number(&at);
    found->millionths = 0;
    if (*at == '\t') {
        at++;
        found->millionths = take_number(&at) * 1000000;
        if (*at++ != '.')
            return false;
        const char *decimals = at;
        found->millionths += take_number(&at);
        if (at - decimals != DECIMALS)
            return false;
    }
    found->line = (span){line, (size_t)(at - line)};
    return *at == '\n' && found->left > 0 && found->left < found->right;
}

void read_pairs(void (*on_pair)(void *user, const pair *found), void *user)
{
    const char *name = "standard input";
    /* A wide pipe saves most wake-ups. On anything else this fails, harmlessly. */
    fcntl(STDIN_FILENO, F_SETPIPE_SZ, BUFFER_BYTES);

    char *bytes = allocate(BUFFER_BYTES, 1);
    size_t held = 0;
    uint64_t line = 1;
    for (ssize_t got; (got = read(STDIN_FILENO, bytes + held, BUFFER_BYTES - held)) != 0;) {
        if (got < 0)
            die("%s: %s", name, strerror(errno));
        held += (size_t)got;
        const char *last = memrchr(bytes, '\n', held);
        const char *at = bytes;
        for (pair found; last && at <= last; at += found.line.length + 1, line++) {
            if (!parse_pair(at, &found))
                die("%s: line %" PRIu64 " is not a pair", name, line);
            on_pair(user, &found);
        }
        held -= (size_t)(at - bytes);
        memmove(bytes, at, held);
    }
    if (held)
        die("%s: line %" PRIu64 " is cut off", name, line);
    free(bytes);
}
