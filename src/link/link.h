/* Links two inputs with no threshold and no labels; docs/linking.md has the rule. It asks for the
 * nearest records both ways, and decides on the host. */
#ifndef SSJOIN_LINK_LINK_H
#define SSJOIN_LINK_LINK_H

#include "exec/worker.h"

extern const u32 link_candidates; /* right originals, for a left record; no others matter */

/* Sets the measure, tokens and folding that a link uses. */
void link_choose_scoring(ssjoin_options *options);

/* As `ask`, for a question that is a link. */
void link_run(struct worker *workers, u32 count, struct answer base, struct vocabulary *vocabulary,
              ssjoin_summary *summary);

#endif
