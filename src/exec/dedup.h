/* Takes the left records in order, and keeps each unless it matches a right record or an earlier
 * kept one: the lexicographically first maximal independent set. */
#ifndef SSJOIN_EXEC_DEDUP_H
#define SSJOIN_EXEC_DEDUP_H

#include "exec/worker.h"

/* As `ask`. */
void ask_dedup(struct worker *workers, u32 count, struct answer base, struct vocabulary *vocabulary,
               ssjoin_summary *summary);

/* Fails if the options have an order that is none of the left records. */
bool check_order(struct answer base);

#endif
