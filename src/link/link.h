/* Links two inputs, or one with itself, with no settings; docs/linking.md has the model.
 *
 *     columns, records    which fields belong together; their values as symbols; the copies
 *     frequencies         how rare each token and value is
 *     keys, postings      each record's candidates, for a fixed budget
 *     compare, words      a pair's columns
 *     model               what a sample says that each is worth
 *     graph               all of those steps, which leave each record's best edges
 *     rounds              in one input: neighbours' neighbours, and crowds
 *     require, labels     edges that are ruled out, or known
 *     weigh               their probabilities
 *     links, answers      the rows
 *
 * All but the requirements runs on the host's threads, and gives the same bits on any number. */
#ifndef SSJOIN_LINK_LINK_H
#define SSJOIN_LINK_LINK_H

#include "exec/worker.h"

/* As `ask`, for a question that is a link. Returns the summary's `link` to be freed, or NULL. */
ssjoin_link_summary *link_run(struct worker *workers, u32 count, struct answer base,
                              ssjoin_summary *summary);

/* If an index has each of its compared columns as a value too, those are a link's fields. Writes
 * their numbers among the values, and returns how many there are, or else 0. */
u32 find_stored_fields(const ssjoin_layout *layout, u32 values[SSJOIN_MAX_NAMES]);

#endif
