/* A descent searches in falling bands of score, and between them its caller drops the sets that
 * need no more. A sample of the pairs that are left decides how far each band reaches. */
#ifndef SSJOIN_SEARCH_DESCEND_H
#define SSJOIN_SEARCH_DESCEND_H

#include "search/terms.h"

/* The matches that cost less to find than to avoid, if each set wants `each` of them. */
u64 few_matches(const struct search *search, u32 each);

/* Gets the search's `user` after a band that reached down to `floor`, and updates the skips.
 * Returns whether any set is left. */
typedef bool retire_fn(void *user, struct rule floor);

/* A band finds all that reach its floor, among the sets that are left. A search with `top` raises
 * floors of its own, so once it is past any crowd it takes the rest in one band. */
void descend(const struct search *search, u64 few, retire_fn *retire);

/* Whether so many pairs score high that even to rule each out would be slow. */
bool has_crowd(const struct search *search, u64 few);

#endif
