/* Decides from a sample which fields of the two inputs belong together, and how each spells dates.
 * A *column* is what a link compares: some fields of each input, joined by spaces. */
#ifndef SSJOIN_LINK_COLUMNS_H
#define SSJOIN_LINK_COLUMNS_H

#include "link/task.h"
#include "link/values.h"

#define MAX_COLUMNS 32U /* further fields join the last */

struct link_columns {
    u32 count;
    u32 names;   /* a bit for each of the one or two columns that seem to name a row */
    u32 numbers; /* and for each that has mostly digits, or dates */
    u32 emails;
    struct field_plan *fields[2];
};

bool plan_columns(const struct link_task *task, struct link_columns *columns);

#endif
