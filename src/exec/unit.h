/* What a worker can do with a unit. */
#ifndef SSJOIN_EXEC_UNIT_H
#define SSJOIN_EXEC_UNIT_H

#include "exec/worker.h"

enum outcome {
    DONE,
    TOO_LARGE, /* and nothing of it was delivered */
    FAILED
};

/* Each runs a unit and then frees its buffers. Unless it is DONE, the device keeps its error. */
typedef enum outcome unit_fn(struct worker *worker, const struct unit *unit, void *context);
unit_fn unit_join;
unit_fn unit_export; /* SSJOIN_ANSWER_SETS */

/* The context of the next two. Its arrays are by record. */
struct measures {
    u32 *sizes;
    struct vocabulary *vocabulary; /* may be NULL; else unit_measure adds the records to it */
};

unit_fn unit_measure;

/* How each ends. */
enum outcome unit_finish(struct worker *worker);

#endif
