#include "arrow/builder.h"

#include <stdlib.h>

enum {
    VALIDITY,
    VALUES, /* or offsets */
    BYTES
};

static bool has_offsets(const struct arrow_type *type)
{
    return type->layout != ARROW_FIXED;
}

static bool is_map(const struct arrow_type *type)
{
    return strcmp(type->schema->format, "+m") == 0;
}

bool arrow_built_schema(struct ArrowSchema *schema, const struct arrow_type *type, const char *name)
{
    static const char *const extension_keys[] = {"ARROW:extension:name",
                                                 "ARROW:extension:metadata"};
    type = arrow_plain(type);
    const char *format = !has_offsets(type) || is_map(type) ? type->schema->format
                         : type->kind == ARROW_STRING       ? "U"
                         : type->kind == ARROW_BINARY       ? "Z"
                                                            : "+L";
    if (!arrow_schema_init(schema, format, name, type->child_count))
        return false;
    for (u32 i = 0; i < type->child_count; i++) {
        const struct ArrowSchema *child = type->schema->children[i];
        if (!arrow_built_schema(schema->children[i], &type->children[i],
                                child->name ? child->name : ""))
            return false;
        schema->children[i]->flags &= child->flags; /* a map's keys are not nullable */
    }
    /* An extension goes with one storage type. */
    for (size_t i = 0; i < COUNT_OF(extension_keys) && !has_offsets(type); i++) {
        struct span value = arrow_metadata(type->schema, extension_keys[i]);
        if (value.bytes && !arrow_add_metadata(schema, extension_keys[i], value))
            return false;
    }
    return true;
}

static void add_offset(struct arrow_builder *builder, u64 offset)
{
    if (builder->type->kind == ARROW_LIST && is_map(builder->type))
        text_add(&builder->buffers[VALUES], &(int32_t){(int32_t)offset}, sizeof(int32_t));
    else
        text_add(&builder->buffers[VALUES], &offset, sizeof offset);
}

bool arrow_builder_init(struct arrow_builder *builder, const struct arrow_type *type)
{
    type = arrow_plain(type);
    *builder = (struct arrow_builder){.type = type};
    if (has_offsets(type))
        add_offset(builder, 0);
    builder->children = type->child_count ? calloc(type->child_count, sizeof *builder) : NULL;
    bool ok = builder->children || !type->child_count;
    for (u32 i = 0; builder->children && i < type->child_count; i++)
        ok &= arrow_builder_init(&builder->children[i], &type->children[i]);
    return ok;
}

static void add_bit(struct text *bits, u64 place, bool is_set)
{
    if (place % 8 == 0)
        text_add(bits, "", 1);
    if (is_set && !bits->failed)
        arrow_set_bit(bits->bytes, place);
}

static void add_items(struct arrow_builder *builder, struct arrow_value list)
{
    const struct arrow_type *type = builder->type;
    struct arrow_range range = list.type
                                   ? arrow_list_range(list)
                                   : (struct arrow_range){0, has_offsets(type) ? 0 : type->width};
    for (u64 i = range.first; i < range.first + range.size; i++)
        arrow_builder_add(builder->children, list.type ? arrow_item(list, i) : list);
    if (has_offsets(type))
        add_offset(builder, builder->children->length);
}

void arrow_builder_add(struct arrow_builder *builder, struct arrow_value value)
{
    const struct arrow_type *type = builder->type;
    struct text *buffers = builder->buffers;
    add_bit(&buffers[VALIDITY], builder->length, value.type);
    if (type->kind == ARROW_BOOL) {
        add_bit(&buffers[VALUES], builder->length,
                value.type && arrow_bit(value.array->buffers[1], value.at));
    } else if (type->kind == ARROW_STRUCT) {
        for (u32 i = 0; i < type->child_count; i++)
            arrow_builder_add(&builder->children[i], arrow_member(value, i));
    } else if (type->kind == ARROW_LIST) {
        add_items(builder, value);
    } else {
        struct span bytes = value.type ? arrow_bytes(value) : (struct span){"", 0};
        text_add(&buffers[has_offsets(type) ? BYTES : VALUES], bytes.bytes, bytes.size);
        if (has_offsets(type))
            add_offset(builder, buffers[BYTES].length);
        for (u32 i = 0; !value.type && !has_offsets(type) && i < type->width; i++)
            text_add(&buffers[VALUES], "", 1);
    }
    builder->length++;
    builder->nulls += !value.type;
}

static size_t buffer_count(const struct arrow_type *type)
{
    if (type->kind == ARROW_NULL)
        return 0;
    return (type->kind == ARROW_STRUCT || type->kind == ARROW_LIST ? 1U : 2U) + has_offsets(type);
}

bool arrow_builder_finish(struct arrow_builder *builder, struct ArrowArray *array)
{
    size_t count = buffer_count(builder->type);
    bool made = arrow_array_init(array, builder->length, count, builder->type->child_count);
    bool ok = made && (builder->children || !builder->type->child_count);
    array->null_count = (int64_t)builder->nulls;
    for (size_t i = 0; i < COUNT_OF(builder->buffers); i++) {
        text_add(&builder->buffers[i], "", 0); /* not every reader takes a NULL buffer */
        ok &= !builder->buffers[i].failed;
        if (made && i < count)
            arrow_own_buffer(array, i, builder->buffers[i].bytes);
        else
            free(builder->buffers[i].bytes);
    }
    for (u32 i = 0; builder->children && i < builder->type->child_count; i++) {
        struct ArrowArray spare = {0};
        ok &= arrow_builder_finish(&builder->children[i], made ? array->children[i] : &spare);
        ARROW_RELEASE(&spare);
    }
    free(builder->children);
    return ok;
}
