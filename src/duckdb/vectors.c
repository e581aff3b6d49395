#include "duckdb/vectors.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

#define TYPE_TIME_NS 39 /* newer than the headers */
#define UUID_BYTES 16

/* Those that Arrow lays out as DuckDB does. */
static const struct plain_type {
    const char *format;
    size_t width;
} plain_types[] = {
    /* clang-format off */
    [DUCKDB_TYPE_TINYINT] = {"c", 1},          [DUCKDB_TYPE_UTINYINT] = {"C", 1},
    [DUCKDB_TYPE_SMALLINT] = {"s", 2},         [DUCKDB_TYPE_USMALLINT] = {"S", 2},
    [DUCKDB_TYPE_INTEGER] = {"i", 4},          [DUCKDB_TYPE_UINTEGER] = {"I", 4},
    [DUCKDB_TYPE_BIGINT] = {"l", 8},           [DUCKDB_TYPE_UBIGINT] = {"L", 8},
    [DUCKDB_TYPE_HUGEINT] = {"_pli128", 16},   [DUCKDB_TYPE_UHUGEINT] = {"_plu128", 16},
    [DUCKDB_TYPE_FLOAT] = {"f", 4},            [DUCKDB_TYPE_DOUBLE] = {"g", 8},
    [DUCKDB_TYPE_DATE] = {"tdD", 4},           [DUCKDB_TYPE_TIMESTAMP_TZ] = {"tsu:UTC", 8},
    [DUCKDB_TYPE_TIME] = {"ttu", 8},           [TYPE_TIME_NS] = {"ttn", 8},
    [DUCKDB_TYPE_TIMESTAMP_S] = {"tss:", 8},   [DUCKDB_TYPE_TIMESTAMP_MS] = {"tsm:", 8},
    [DUCKDB_TYPE_TIMESTAMP] = {"tsu:", 8},     [DUCKDB_TYPE_TIMESTAMP_NS] = {"tsn:", 8},
    /* But for the unit. A query reads no interval's value. */
    [DUCKDB_TYPE_INTERVAL] = {"tin", 16},
    /* clang-format on */
};

static struct plain_type plain_type(duckdb_type id)
{
    return id < COUNT_OF(plain_types) ? plain_types[id] : (struct plain_type){0};
}

/* ---- Types ---- */

/* NOLINTBEGIN(misc-no-recursion): as deep as the type */

static bool export_type(duckdb_logical_type type, const char *name, struct ArrowSchema *schema);

/* Destroys the type. */
static bool export_child(duckdb_logical_type type, const char *name, struct ArrowSchema *schema)
{
    bool ok = export_type(type, name, schema);
    duckdb_destroy_logical_type(&type);
    return ok;
}

static bool export_members(duckdb_logical_type type, const char *name, struct ArrowSchema *schema)
{
    idx_t count = duckdb_struct_type_child_count(type);
    bool ok = arrow_schema_init(schema, "+s", name, count);
    for (idx_t i = 0; ok && i < count; i++) {
        char *own = duckdb_struct_type_child_name(type, i);
        ok = export_child(duckdb_struct_type_child_type(type, i), own, schema->children[i]);
        duckdb_free(own);
    }
    return ok;
}

static bool export_type(duckdb_logical_type type, const char *name, struct ArrowSchema *schema)
{
    char format[32];
    duckdb_type id = duckdb_get_type_id(type);
    switch (id) {
    case DUCKDB_TYPE_SQLNULL:
        return arrow_schema_init(schema, "n", name, 0);
    case DUCKDB_TYPE_BOOLEAN:
        return arrow_schema_init(schema, "b", name, 0);
    case DUCKDB_TYPE_VARCHAR:
    case DUCKDB_TYPE_ENUM:
        return arrow_schema_init(schema, "U", name, 0);
    case DUCKDB_TYPE_BLOB:
        return arrow_schema_init(schema, "Z", name, 0);
    case DUCKDB_TYPE_UUID:
        return arrow_schema_init(schema, "w:16", name, 0) &&
               arrow_add_metadata(schema, "ARROW:extension:name", span_of("arrow.uuid"));
    case DUCKDB_TYPE_DECIMAL:
        (void)snprintf(format, sizeof format, "d:38,%d", duckdb_decimal_scale(type));
        return arrow_schema_init(schema, format, name, 0);
    case DUCKDB_TYPE_STRUCT:
        return export_members(type, name, schema);
    case DUCKDB_TYPE_LIST:
    case DUCKDB_TYPE_MAP:
        return arrow_schema_init(schema, "+vL", name, 1) &&
               export_child(duckdb_list_type_child_type(type), "item", schema->children[0]);
    case DUCKDB_TYPE_ARRAY:
        (void)snprintf(format, sizeof format, "+w:%u", (u32)duckdb_array_type_array_size(type));
        return arrow_schema_init(schema, format, name, 1) &&
               export_child(duckdb_array_type_child_type(type), "item", schema->children[0]);
    default: /* Of any other type there is only whether a value is null, which suits a shown one. */
        return arrow_schema_init(schema, plain_type(id).format ? plain_type(id).format : "+s", name,
                                 0);
    }
}

bool export_row_type(duckdb_vector vector, struct ArrowSchema *schema, ssjoin_error *error)
{
    duckdb_logical_type type = duckdb_vector_get_column_type(vector);
    bool ok =
        (duckdb_get_type_id(type) == DUCKDB_TYPE_STRUCT || error_misuse(error, "expected rows")) &&
        (export_type(type, "", schema) || error_no_memory(error));
    duckdb_destroy_logical_type(&type);
    return ok;
}

/* ---- Values ---- */

struct values {
    duckdb_vector vector;
    duckdb_logical_type type;
    const u8 *data;
    idx_t count;
    struct ArrowArray *array;
};

static bool begin(struct values v, size_t buffers, size_t children)
{
    const uint64_t *validity = duckdb_vector_get_validity(v.vector);
    if (!arrow_array_init(v.array, v.count, buffers, children))
        return false;
    if (!validity || v.count == 0)
        return true;
    size_t size = divide_up(v.count, 8);
    void *copy = arrow_own_buffer(v.array, 0, malloc(size));
    v.array->null_count = -1;
    return copy && memcpy(copy, validity, size);
}

static void *new_buffer(struct values v, size_t number, size_t width)
{
    return arrow_own_buffer(v.array, number, calloc(v.count + 1, width));
}

static bool export_plain(struct values v, size_t width)
{
    void *values = begin(v, 2, 0) ? new_buffer(v, 1, width) : NULL;
    return values && (v.count == 0 || memcpy(values, v.data, v.count * width));
}

static bool export_booleans(struct values v)
{
    void *bits = begin(v, 2, 0) ? new_buffer(v, 1, 1) : NULL;
    for (idx_t i = 0; bits && i < v.count; i++)
        if (v.data[i])
            arrow_set_bit(bits, i);
    return bits;
}

/* DuckDB keeps each in as few bytes as its precision needs. */
static bool export_decimals(struct values v)
{
    size_t width = plain_type(duckdb_decimal_internal_type(v.type)).width;
    u8 *wide = begin(v, 2, 0) ? new_buffer(v, 1, sizeof(duckdb_hugeint)) : NULL;
    for (idx_t i = 0; wide && i < v.count; i++) {
        const u8 *own = v.data + i * width;
        u8 *out = wide + i * sizeof(duckdb_hugeint);
        memcpy(memset(out, own[width - 1] >> 7 ? UINT8_MAX : 0, sizeof(duckdb_hugeint)), own,
               width);
    }
    return wide;
}

/* DuckDB keeps each as an integer with its top bit flipped. */
static bool export_uuids(struct values v)
{
    u8 *bytes = begin(v, 2, 0) ? new_buffer(v, 1, UUID_BYTES) : NULL;
    for (idx_t i = 0; bytes && i < v.count * UUID_BYTES; i++)
        bytes[i] = v.data[i ^ (UUID_BYTES - 1)] ^ (i % UUID_BYTES ? 0 : 0x80);
    return bytes;
}

static void add_label(struct text *text, struct values v, idx_t row)
{
    size_t width = plain_type(duckdb_enum_internal_type(v.type)).width;
    u32 number = 0;
    memcpy(&number, v.data + row * width, width);
    char *label = duckdb_enum_dictionary_value(v.type, number);
    text_add(text, label, strlen(label));
    duckdb_free(label);
}

static bool export_strings(struct values v, bool is_enum)
{
    u64 *offsets = begin(v, 3, 0) ? new_buffer(v, 1, sizeof *offsets) : NULL;
    if (!offsets)
        return false;
    struct text text = {0};
    text_add(&text, "", 0);
    for (idx_t i = 0; i < v.count; i++) {
        if (!is_enum) {
            struct span string = string_at(v.vector, i);
            text_add(&text, string.bytes, string.size);
        } else if (!is_null(v.vector, i)) {
            add_label(&text, v, i);
        }
        offsets[i + 1] = text.length;
    }
    arrow_own_buffer(v.array, 2, text.bytes);
    return !text.failed;
}

static bool export_lists(struct values v)
{
    u64 *offsets = begin(v, 3, 1) ? new_buffer(v, 1, sizeof *offsets) : NULL;
    u64 *sizes = offsets ? new_buffer(v, 2, sizeof *sizes) : NULL;
    for (idx_t i = 0; sizes && i < v.count; i++) {
        offsets[i] = list_at(v.vector, i).offset;
        sizes[i] = list_at(v.vector, i).length;
    }
    return sizes && export_values(duckdb_list_vector_get_child(v.vector),
                                  duckdb_list_vector_get_size(v.vector), v.array->children[0]);
}

static bool export_structs(struct values v)
{
    idx_t count = duckdb_struct_type_child_count(v.type);
    bool ok = begin(v, 1, count);
    for (idx_t i = 0; ok && i < count; i++)
        ok = export_values(duckdb_struct_vector_get_child(v.vector, i), v.count,
                           v.array->children[i]);
    return ok;
}

static bool export_typed(struct values v)
{
    duckdb_type id = duckdb_get_type_id(v.type);
    switch (id) {
    case DUCKDB_TYPE_SQLNULL:
        return arrow_array_init(v.array, v.count, 0, 0);
    case DUCKDB_TYPE_BOOLEAN:
        return export_booleans(v);
    case DUCKDB_TYPE_VARCHAR:
    case DUCKDB_TYPE_ENUM:
    case DUCKDB_TYPE_BLOB:
        return export_strings(v, id == DUCKDB_TYPE_ENUM);
    case DUCKDB_TYPE_UUID:
        return export_uuids(v);
    case DUCKDB_TYPE_DECIMAL:
        return export_decimals(v);
    case DUCKDB_TYPE_STRUCT:
        return export_structs(v);
    case DUCKDB_TYPE_LIST:
    case DUCKDB_TYPE_MAP:
        return export_lists(v);
    case DUCKDB_TYPE_ARRAY:
        return begin(v, 1, 1) &&
               export_values(duckdb_array_vector_get_child(v.vector),
                             v.count * duckdb_array_type_array_size(v.type), v.array->children[0]);
    default:
        return plain_type(id).format ? export_plain(v, plain_type(id).width) : begin(v, 1, 0);
    }
}

bool export_values(duckdb_vector vector, idx_t count, struct ArrowArray *array)
{
    duckdb_logical_type type = duckdb_vector_get_column_type(vector);
    bool ok =
        export_typed((struct values){vector, type, duckdb_vector_get_data(vector), count, array});
    duckdb_destroy_logical_type(&type);
    return ok;
}
/* NOLINTEND(misc-no-recursion) */
