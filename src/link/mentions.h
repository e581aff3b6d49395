/* Some tables have a row for each *mention* of a name, beside lists that belong to that mention: a
 * firm, and the inventors and classes of one of its patents. Two rows of one firm then seldom have
 * an item in common, so only the name can link them. */
#ifndef SSJOIN_LINK_MENTIONS_H
#define SSJOIN_LINK_MENTIONS_H

#include "link/task.h"
#include "link/values.h"

/* Of one input whose rows are named by the field `name`: a bit for each such list's column. None
 * unless names repeat and are spelt in several ways, as a category is not, and nothing but lists
 * differs between the rows of a name. */
u32 find_mention_lists(const struct link_task *task, const struct field_plan *plans, u32 name);

#endif
