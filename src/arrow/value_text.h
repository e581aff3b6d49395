/* Arrow values as text. A value's text depends on neither its unit nor its width, nor on the other
 * values of its column, so that two tables agree, and so do the batches of one. */
#ifndef SSJOIN_ARROW_VALUE_TEXT_H
#define SSJOIN_ARROW_VALUE_TEXT_H

#include "arrow/type.h"
#include "base/text.h"

static inline bool arrow_has_text(const struct arrow_type *type)
{
    return !arrow_type_has(type, ARROW_UNKNOWN) && !arrow_type_has(type, ARROW_INTERVAL);
}

/* Appends it: nothing for a null or NaN, and for a list or struct its values between spaces. Values
 * that differ give `is_key` texts that still differ once folded. False for bytes that are neither
 * UTF-8 nor a key. */
bool arrow_add_text(struct text *out, struct arrow_value value, bool is_key);

/* Whether its text would be empty, without the cost of making it. */
bool arrow_is_empty(struct arrow_value value);

void add_hex(struct text *out, struct span bytes);

#endif
