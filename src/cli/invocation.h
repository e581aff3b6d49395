/* One join, from the command line to the committed output, and then any change to an index. */
#ifndef CLI_INVOCATION_H
#define CLI_INVOCATION_H

#include "opener.h"
#include "printer.h"

struct invocation {
    struct io io;
    struct command_line line;
    struct opener opener;
    struct dataset inputs[2];
    struct outputs outputs;
    struct printer printer;
    double start_ms;
    double read_ms;
    double write_ms;
};

/* The command's conventions and callbacks. */
ssjoin_client invocation_client(struct invocation *invocation);

/* Needs `io` and `line`, and the rest zeroed. Leaves no unfinished output behind. */
bool invocation_run(struct invocation *invocation);

void invocation_free(struct invocation *invocation);

#endif
