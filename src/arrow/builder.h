/* Copies values, one at a time, into a new array of their type. Encodings and views are undone, and
 * offsets have 64 bits. Functions that return false have run out of memory. */
#ifndef SSJOIN_ARROW_BUILDER_H
#define SSJOIN_ARROW_BUILDER_H

#include "arrow/type.h"
#include "base/text.h"

struct arrow_builder {
    const struct arrow_type *type;
    u64 length;
    u64 nulls;
    struct text buffers[3];
    struct arrow_builder *children;
};

/* The schema of what is built. The type must have no ARROW_UNKNOWN in it. */
bool arrow_built_schema(struct ArrowSchema *schema, const struct arrow_type *type,
                        const char *name);

/* After either result, call arrow_builder_finish. */
bool arrow_builder_init(struct arrow_builder *builder, const struct arrow_type *type);
void arrow_builder_add(struct arrow_builder *builder, struct arrow_value value);

/* Frees the builder. Release the array even after a failure. */
bool arrow_builder_finish(struct arrow_builder *builder, struct ArrowArray *array);

#endif
