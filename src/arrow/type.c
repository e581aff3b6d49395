#include "arrow/type.h"

#include <stdlib.h>

#define VIEW_BYTES 16
#define INLINE_BYTES 12 /* a string this short lies within its view */

/* A format that ends in a colon has parameters after it. */
static const struct {
    const char *format;
    struct arrow_type type;
} formats[] = {
#define FIXED(format, kind, width, scale)                                                          \
    {                                                                                              \
        format,                                                                                    \
        {                                                                                          \
            NULL, ARROW_##kind, ARROW_FIXED, width, scale, NULL, 0                                 \
        }                                                                                          \
    }
#define OTHER(format, kind, layout, width)                                                         \
    {                                                                                              \
        format,                                                                                    \
        {                                                                                          \
            NULL, ARROW_##kind, ARROW_##layout, width, 0, NULL, 0                                  \
        }                                                                                          \
    }
    /* clang-format off */
    FIXED("n", NULL, 0, 0),         FIXED("b", BOOL, 0, 0),
    FIXED("c", SIGNED, 1, 0),       FIXED("C", UNSIGNED, 1, 0),
    FIXED("s", SIGNED, 2, 0),       FIXED("S", UNSIGNED, 2, 0),
    FIXED("i", SIGNED, 4, 0),       FIXED("I", UNSIGNED, 4, 0),
    FIXED("l", SIGNED, 8, 0),       FIXED("L", UNSIGNED, 8, 0),
    FIXED("_pli128", SIGNED, 16, 0), FIXED("_plu128", UNSIGNED, 16, 0), /* Polars' own */
    FIXED("e", FLOAT, 2, 0),        FIXED("f", FLOAT, 4, 0),        FIXED("g", FLOAT, 8, 0),
    FIXED("d:", DECIMAL, 16, 0),    FIXED("w:", BINARY, 0, 0),
    FIXED("tdD", DATE, 4, 0),       FIXED("tdm", DATE, 8, 3),
    FIXED("tts", TIME, 4, 0),       FIXED("ttm", TIME, 4, 3),
    FIXED("ttu", TIME, 8, 6),       FIXED("ttn", TIME, 8, 9),
    FIXED("tss:", TIMESTAMP, 8, 0), FIXED("tsm:", TIMESTAMP, 8, 3),
    FIXED("tsu:", TIMESTAMP, 8, 6), FIXED("tsn:", TIMESTAMP, 8, 9),
    FIXED("tDs", DURATION, 8, 0),   FIXED("tDm", DURATION, 8, 3),
    FIXED("tDu", DURATION, 8, 6),   FIXED("tDn", DURATION, 8, 9),
    FIXED("tiM", INTERVAL, 4, 0),   FIXED("tiD", INTERVAL, 8, 0),   FIXED("tin", INTERVAL, 16, 0),
    FIXED("+w:", LIST, 0, 0),       FIXED("+s", STRUCT, 0, 0),      FIXED("+r", RUNS, 0, 0),
    OTHER("u", STRING, OFFSETS, 4), OTHER("U", STRING, OFFSETS, 8), OTHER("vu", STRING, VIEWS, 0),
    OTHER("z", BINARY, OFFSETS, 4), OTHER("Z", BINARY, OFFSETS, 8), OTHER("vz", BINARY, VIEWS, 0),
    OTHER("+l", LIST, OFFSETS, 4),  OTHER("+L", LIST, OFFSETS, 8),  OTHER("+m", LIST, OFFSETS, 4),
    OTHER("+vl", LIST, VIEWS, 4),   OTHER("+vL", LIST, VIEWS, 8),
    /* clang-format on */
};

static void read_parameters(struct arrow_type *type, const char *parameters)
{
    char *end;
    if (type->kind == ARROW_BINARY || type->kind == ARROW_LIST)
        type->width = (u32)strtoul(parameters, NULL, 10);
    if (type->kind != ARROW_DECIMAL)
        return;
    const char *comma = strchr(parameters, ',');
    type->scale = (int32_t)strtol(comma ? comma + 1 : "", &end, 10);
    if (*end == ',')
        type->width = (u32)strtoul(end + 1, NULL, 10) / 8;
    if (type->width == 0 || type->width > 32 || abs(type->scale) > 100)
        type->kind = ARROW_UNKNOWN;
}

static struct arrow_type parse(const char *format)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        size_t length = strlen(formats[i].format);
        bool has_parameters = formats[i].format[length - 1] == ':';
        if (strncmp(format, formats[i].format, length + !has_parameters) != 0)
            continue;
        struct arrow_type type = formats[i].type;
        if (has_parameters)
            read_parameters(&type, format + length);
        return type;
    }
    return (struct arrow_type){0};
}

bool arrow_type_init(struct arrow_type *type, const struct ArrowSchema *schema)
{
    *type = parse(schema->format);
    type->schema = schema;
    u32 count = schema->dictionary ? 2 : (u32)schema->n_children;
    type->children = count ? calloc(count, sizeof *type) : NULL;
    if (!type->children)
        return count == 0;
    type->child_count = count;
    if (schema->dictionary) {
        type->children[0] = parse(schema->format);
        type->kind = ARROW_DICTIONARY;
        return arrow_type_init(&type->children[1], schema->dictionary);
    }
    for (u32 i = 0; i < count; i++)
        if (!arrow_type_init(&type->children[i], schema->children[i]))
            return false;
    return true;
}

void arrow_type_free(struct arrow_type *type)
{
    for (u32 i = 0; i < type->child_count; i++)
        arrow_type_free(&type->children[i]);
    free(type->children);
    *type = (struct arrow_type){0};
}

bool arrow_type_has(const struct arrow_type *type, enum arrow_kind kind)
{
    for (u32 i = 0; i < type->child_count; i++)
        if (arrow_type_has(&type->children[i], kind))
            return true;
    return type->kind == kind;
}

const char *arrow_kind_name(enum arrow_kind kind)
{
    static const char *const names[] = {
        "union or unknown", "null",   "boolean", "integer",   "integer",  "float",
        "decimal",          "date",   "time",    "timestamp", "duration", "interval",
        "string",           "binary", "list",    "struct"};
    return names[kind];
}

/* ---- Values ---- */

static int64_t read_signed(const void *buffer, u32 width, u64 i)
{
    switch (width) {
    case 1:
        return ((const int8_t *)buffer)[i];
    case 2:
        return ((const int16_t *)buffer)[i];
    case 4:
        return ((const int32_t *)buffer)[i];
    default:
        return ((const int64_t *)buffer)[i];
    }
}

static u64 find_run(const struct arrow_type *ends_type, const struct ArrowArray *ends, u64 at)
{
    u64 low = 0;
    for (u64 high = (u64)ends->length; low < high;) {
        u64 middle = (low + high) / 2;
        if ((u64)read_signed(ends->buffers[1], ends_type->width, (u64)ends->offset + middle) <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct arrow_value arrow_value_at(const struct arrow_type *type, const struct ArrowArray *array,
                                  u64 i)
{
    for (;;) {
        u64 at = (u64)array->offset + i;
        if (type->kind == ARROW_RUNS) {
            i = find_run(type->children, array->children[0], at);
            array = array->children[1];
        } else if (type->kind <= ARROW_NULL || arrow_is_null(array, i)) {
            return (struct arrow_value){0};
        } else if (type->kind == ARROW_DICTIONARY) {
            i = (u64)read_signed(array->buffers[1], type->width, at);
            i &= UINT64_MAX >> (64 - 8 * type->width); /* the index may be unsigned */
            array = array->dictionary;
        } else {
            return (struct arrow_value){type, array, at};
        }
        type = &type->children[1];
    }
}

struct arrow_value arrow_member(struct arrow_value value, u32 child)
{
    return value.type ? arrow_value_at(&value.type->children[child], value.array->children[child],
                                       value.at)
                      : value;
}

int64_t arrow_integer(struct arrow_value value)
{
    return read_signed(value.array->buffers[1], value.type->width, value.at);
}

struct arrow_range arrow_list_range(struct arrow_value list)
{
    u32 width = list.type->width;
    if (list.type->layout == ARROW_FIXED)
        return (struct arrow_range){list.at * width, width};
    u64 first = (u64)arrow_integer(list);
    return (struct arrow_range){
        first, list.type->layout == ARROW_VIEWS
                   ? (u64)read_signed(list.array->buffers[2], width, list.at)
                   : (u64)read_signed(list.array->buffers[1], width, list.at + 1) - first};
}

struct span arrow_bytes(struct arrow_value value)
{
    const char *const *buffers = (const char *const *)value.array->buffers;
    if (value.type->layout == ARROW_VIEWS) {
        int32_t view[VIEW_BYTES / 4]; /* the size, the first bytes, the buffer and the offset */
        const char *own = buffers[1] + value.at * VIEW_BYTES;
        memcpy(view, own, sizeof view);
        return (struct span){view[0] <= INLINE_BYTES ? own + 4 : buffers[2 + view[2]] + view[3],
                             (size_t)view[0]};
    }
    struct arrow_range range = arrow_list_range(value);
    return (struct span){
        range.size ? buffers[value.type->layout == ARROW_FIXED ? 1 : 2] + range.first : "",
        range.size};
}
