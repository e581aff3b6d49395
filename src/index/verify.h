/* Answers from a short list of pairs on the host, where a join would take a hundred launches. */
#ifndef SSJOIN_INDEX_VERIFY_H
#define SSJOIN_INDEX_VERIFY_H

#include "index/lookup.h"
#include "index/shortlist.h"

/* Whether the host has such an answer at all. */
bool verify_can_answer(const struct question *question);

/* Whether that can be done, and is faster. `source` has the queries, and the list's records. */
bool verify_suits(const struct lookup *lookup, const struct source *source,
                  const struct shortlist *list);

/* Writes the answer to `base`'s output, as `ask` would. Its source is that one, with its blocks. */
void verify_shortlist(const struct lookup *lookup, const struct answer *base,
                      const struct shortlist *list, ssjoin_summary *summary);

#endif
