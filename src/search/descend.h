/* A search for the best in falling bands of score, for texts and with requirements. */
#ifndef SSJOIN_SEARCH_DESCEND_H
#define SSJOIN_SEARCH_DESCEND_H

#include "search/terms.h"

/* Whether the threshold is too low to find all that reach it. */
bool should_descend(const struct search *search);

/* Its matches are `one_way`, and are not counted. */
void search_descending(const struct search *search);

#endif
