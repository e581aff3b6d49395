/* A search for each set's best matches. */
#ifndef SSJOIN_SEARCH_BEST_H
#define SSJOIN_SEARCH_BEST_H

#include "search/terms.h"

/* As search_run, for one with `top`, but counts no pairs. */
void search_best(const struct search *search);

#endif
