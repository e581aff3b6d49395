/* SSJOIN_DEDUP_LEFT: the left records that have no match, and lead their cluster on the left. */
#ifndef SSJOIN_RUN_NOVEL_H
#define SSJOIN_RUN_NOVEL_H

#include "run/worker.h"

/* As `ask`. */
void ask_novel(struct worker *workers, u32 count, struct answer base, struct vocabulary *vocabulary,
               ssjoin_summary *summary);

#endif
