/* Builds a unit's corpora: those of its records, and of each column that a requirement is on. */
#ifndef SSJOIN_EXEC_PREPARE_H
#define SSJOIN_EXEC_PREPARE_H

#include "exec/worker.h"

/* Points into itself. A unit that is joined with itself has only the first side. */
struct corpora {
    struct corpus sides[2];
    struct corpus columns[2][SSJOIN_MAX_REQUIREMENTS];
};

struct corpus_request request_for(const struct worker *worker, struct records records);

/* `corpora` is zeroed. */
void prepare_corpora(const struct worker *worker, const struct unit *unit, struct corpora *corpora);

#endif
