/* Arrow's types, parsed from their schemas, and the values that arrays of them hold. */
#ifndef SSJOIN_ARROW_TYPE_H
#define SSJOIN_ARROW_TYPE_H

#include "arrow/export.h"
#include "base/util.h"

enum arrow_kind {
    ARROW_UNKNOWN, /* such as a union */
    ARROW_NULL,
    ARROW_BOOL,
    ARROW_SIGNED,
    ARROW_UNSIGNED,
    ARROW_FLOAT,
    ARROW_DECIMAL,
    ARROW_DATE,
    ARROW_TIME,
    ARROW_TIMESTAMP,
    ARROW_DURATION,
    ARROW_INTERVAL,
    ARROW_STRING,
    ARROW_BINARY,
    ARROW_LIST, /* a map too */
    ARROW_STRUCT,
    /* Encodings of their last child. */
    ARROW_DICTIONARY,
    ARROW_RUNS
};

enum arrow_layout {
    ARROW_FIXED,   /* `width` bytes, or for a list so many values */
    ARROW_OFFSETS, /* of `width` bytes */
    ARROW_VIEWS    /* of strings; or for a list, offsets and sizes of `width` bytes */
};

struct arrow_type {
    const struct ArrowSchema *schema;
    enum arrow_kind kind;
    enum arrow_layout layout;
    u32 width;
    int32_t scale; /* decimal digits after the point; for times, of a second */
    struct arrow_type *children;
    u32 child_count;
};

/* The schema must outlast it. False if memory ran out; free it even then. */
bool arrow_type_init(struct arrow_type *type, const struct ArrowSchema *schema);
void arrow_type_free(struct arrow_type *type);

/* Without its encodings. */
static inline const struct arrow_type *arrow_plain(const struct arrow_type *type)
{
    while (type->kind >= ARROW_DICTIONARY)
        type = &type->children[type->child_count - 1];
    return type;
}

static inline bool arrow_is_integer(const struct arrow_type *type)
{
    return type->kind == ARROW_SIGNED || type->kind == ARROW_UNSIGNED;
}

/* Whether it, or any type within it, is of that kind. */
bool arrow_type_has(const struct arrow_type *type, enum arrow_kind kind);

/* For messages. */
const char *arrow_kind_name(enum arrow_kind kind);

struct arrow_value {
    const struct arrow_type *type; /* a plain one, or NULL for a null */
    const struct ArrowArray *array;
    u64 at; /* with the array's offset */
};

struct arrow_value arrow_value_at(const struct arrow_type *type, const struct ArrowArray *array,
                                  u64 i);

/* Of a struct, which may be null. */
struct arrow_value arrow_member(struct arrow_value value, u32 child);

/* Of a string, or of any value of a fixed width but a boolean. */
struct span arrow_bytes(struct arrow_value value);

/* Of a signed value of up to 8 bytes. */
int64_t arrow_integer(struct arrow_value value);

/* A list's values are `size` from `first`, in its child. */
struct arrow_range {
    u64 first;
    u64 size;
};

struct arrow_range arrow_list_range(struct arrow_value list);

static inline struct arrow_value arrow_item(struct arrow_value list, u64 i)
{
    return arrow_value_at(list.type->children, list.array->children[0], i);
}

#endif
