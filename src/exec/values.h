/* The form in which required values are compared: a missing word is empty, and numbers agree as
 * block keys do, by value and with their sign. */
#ifndef SSJOIN_EXEC_VALUES_H
#define SSJOIN_EXEC_VALUES_H

#include "answer/answer.h"

/* Points the source at `values`, which get copies in the store. */
bool normalize_values(struct source *source, const struct answer *base, struct pool *pool,
                      ssjoin_column values[2][SSJOIN_MAX_REQUIREMENTS]);

#endif
