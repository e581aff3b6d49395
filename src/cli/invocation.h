/* One join, from the command line to the committed output, and then any change to an index. */
#ifndef CLI_INVOCATION_H
#define CLI_INVOCATION_H

#include "opener.h"
#include "summary.h"

struct invocation {
    struct io io;
    struct intent intent;
    struct opener opener;
    struct crew crew;
    struct dataset inputs[2];
    ssjoin_index *index;
    struct outfile output; /* stays closed if there is a folder */
    struct outfolder folder;
    struct printer printer;
    struct timings timings;
};

/* Needs `io` and `intent`, and the rest zeroed. Leaves no unfinished output behind. */
bool invocation_run(struct invocation *invocation);

void invocation_free(struct invocation *invocation);

#endif
