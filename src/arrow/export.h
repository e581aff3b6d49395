/* Makes the structs of Arrow's C interfaces. A function that returns false has run out of memory.
 * What it was making can still be released. */
#ifndef SSJOIN_ARROW_EXPORT_H
#define SSJOIN_ARROW_EXPORT_H

#include "base/span.h"

#define ARROW_COLUMN_KEY "ssjoin.column"
#define ARROW_NAME_KEY "ssjoin.name"
#define ARROW_ROLE_KEY "ssjoin.role"
#define ARROW_SIDE_KEY "ssjoin.side"
#define ARROW_TYPE_KEY "ssjoin.type"

/* Releases a schema, an array or a stream, unless that is done. */
#define ARROW_RELEASE(thing) ((thing)->release ? (thing)->release(thing) : (void)0)

/* A nullable field. Its children are zeroed, for the caller to make. */
bool arrow_schema_init(struct ArrowSchema *schema, const char *format, const char *name,
                       size_t children);

/* Only for a schema that was made here. */
bool arrow_add_metadata(struct ArrowSchema *schema, const char *key, struct span value);

/* Its bytes are NULL if the field has no such key. */
struct span arrow_metadata(const struct ArrowSchema *schema, const char *key);
bool arrow_metadata_is(const struct ArrowSchema *schema, const char *key, const char *value);

/* Its buffers are NULL and its children zeroed, for the caller to set. */
bool arrow_array_init(struct ArrowArray *array, uint64_t length, size_t buffers, size_t children);

/* Sets a buffer to memory from malloc, which the array then owns, and returns that. */
void *arrow_own_buffer(struct ArrowArray *array, size_t number, void *memory);

/* Large strings that borrow a column's memory. Each has the column's gap at its end. */
bool arrow_strings_init(struct ArrowArray *array, uint64_t length, ssjoin_column column);

/* Writes a new schema, and returns whether it could. */
typedef bool arrow_schema_fn(void *user, struct ArrowSchema *schema);

/* A stream of one batch, which it moves, even if it fails. */
bool arrow_stream_init(struct ArrowArrayStream *stream, struct ArrowArray *batch,
                       arrow_schema_fn *make_schema, void *user);

static inline bool arrow_bit(const void *bits, uint64_t i)
{
    return ((const uint8_t *)bits)[i / 8] >> i % 8 & 1U;
}

static inline void arrow_set_bit(void *bits, uint64_t i)
{
    ((uint8_t *)bits)[i / 8] |= (uint8_t)(1U << i % 8);
}

/* For the types that have a validity bitmap. `i` does not include the array's offset. */
static inline bool arrow_is_null(const struct ArrowArray *array, uint64_t i)
{
    return array->null_count != 0 && array->buffers[0] &&
           !arrow_bit(array->buffers[0], (uint64_t)array->offset + i);
}

/* Of large strings. */
static inline struct span arrow_string(const struct ArrowArray *array, uint64_t i)
{
    const int64_t *offsets = (const int64_t *)array->buffers[1] + array->offset + i;
    return (struct span){offsets[1] > offsets[0] ? (const char *)array->buffers[2] + offsets[0]
                                                 : "",
                         (size_t)(offsets[1] - offsets[0])};
}

#endif
