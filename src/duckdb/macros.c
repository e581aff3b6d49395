#include "duckdb/macros.h"

#include <stdlib.h>

#include "arrow/value_text.h"
#include "duckdb/vectors.h"

#define ASKS(name) SSJOIN_ASKS_##name
/* SQL counts and groups by itself, and a SELECT changes no index. */
#define NOT_IN_SQL (ASKS(COUNT) | ASKS(HISTOGRAM) | ASKS(SAVE) | ASKS(ADD) | ASKS(REMOVE))

/* All but the first set the flag of their name. */
static const char *const macros[] = {"pairs", "link", "clusters", "dedup", "unmatched"};

/* COLUMN is a reserved word, so `columns` stands for it too. */
static bool has_plural(const ssjoin_option *option)
{
    return strcmp(option->name, "column") == 0 || strcmp(option->name, "right_column") == 0;
}

/* A client reads or writes these itself, and a SELECT does neither. */
static bool is_clients_file(const ssjoin_option *option)
{
    return strcmp(option->name, "labels") == 0 || strcmp(option->name, "report") == 0;
}

static void write_parameters(struct text *sql, const char *macro, bool as_arguments)
{
    const ssjoin_option *option = NULL;
    for (size_t i = 0; (option = ssjoin_option_at(i)); i++) {
        if (option->scope != SSJOIN_SCOPE_QUERY || option->asks & NOT_IN_SQL ||
            (option->needs && !(option->needs & ~NOT_IN_SQL)) || is_clients_file(option) ||
            strcmp(option->name, macro) == 0)
            continue;
        for (int plural = 0; plural <= has_plural(option); plural++) {
            text_format(sql, ", \"%s%.*s\" := ", option->name, plural, "s");
            if (as_arguments)
                text_format(sql, "\"%s%.*s\"", option->name, plural, "s");
            else
                text_format(sql, "NULL");
        }
    }
}

/* In a database of their own, since a macro changes the file that it is created in, and a temporary
 * one would last only as long as this connection. */
void write_macros(struct text *sql)
{
    text_format(sql, "ATTACH ':memory:' AS ssjoin (READ_WRITE);");
    for (size_t i = 0; i < COUNT_OF(macros); i++) {
        text_format(sql, "CREATE MACRO ssjoin.main.%s(left_table, right_table := NULL", macros[i]);
        write_parameters(sql, macros[i], false);
        text_format(sql,
                    ") AS TABLE FROM query(" OWN "permitted_statement(" OWN
                    "call(left_table, right_table, struct_pack(%s := %s",
                    macros[i], i ? "true" : "NULL");
        write_parameters(sql, macros[i], true);
        text_format(sql, "))));");
    }
}

/* ---- Their arguments as strings ---- */

static bool append(struct scalar_call *scalar, struct span string)
{
    idx_t size = duckdb_list_vector_get_size(scalar->result);
    if (duckdb_list_vector_reserve(scalar->result, size + 1) != DuckDBSuccess)
        return error_no_memory(&scalar->error);
    duckdb_list_vector_set_size(scalar->result, size + 1);
    duckdb_vector_assign_string_element_len(duckdb_list_vector_get_child(scalar->result), size,
                                            string.bytes, string.size);
    return true;
}

/* A rule may be given in parts, and devices as a list. */
static void add_value(struct text *word, const ssjoin_option *option, struct arrow_value value)
{
    const char *separator = option->type == SSJOIN_OPTION_RULE ? ":" : ",";
    enum arrow_kind kind = value.type ? value.type->kind : ARROW_NULL;
    struct arrow_range items =
        kind == ARROW_LIST ? arrow_list_range(value) : (struct arrow_range){0};
    if (kind != ARROW_LIST && kind != ARROW_STRUCT)
        arrow_add_text(word, value, false);
    for (u64 i = 0; i < (kind == ARROW_STRUCT ? value.type->child_count : items.size); i++) {
        text_format(word, "%s", i ? separator : "");
        arrow_add_text(word,
                       kind == ARROW_STRUCT ? arrow_member(value, (u32)i)
                                            : arrow_item(value, items.first + i),
                       false);
    }
}

static bool append_value(struct scalar_call *scalar, const ssjoin_option *option,
                         struct arrow_value value)
{
    struct text word = {0};
    text_format(&word, "%s=", option->name);
    add_value(&word, option, value);
    bool ok = word.failed ? error_no_memory(&scalar->error)
                          : append(scalar, (struct span){word.bytes, word.length});
    free(word.bytes);
    return ok;
}

static bool append_option(struct scalar_call *scalar, const ssjoin_option *option,
                          struct arrow_value value)
{
    if (option->type == SSJOIN_OPTION_FLAG || option->type == SSJOIN_OPTION_TABLE)
        return value.type->kind != ARROW_BOOL
                   ? error_misuse(&scalar->error, "%s takes true or false", option->name)
                   : !arrow_bit(value.array->buffers[1], value.at) ||
                         append(scalar, span_of(option->name));
    if (!option->is_list || value.type->kind != ARROW_LIST)
        return append_value(scalar, option, value);
    struct arrow_range items = arrow_list_range(value);
    /* An empty list of texts replaces the default ones. */
    bool ok =
        items.size || option->type != SSJOIN_OPTION_TEXT || append_value(scalar, option, value);
    for (u64 i = 0; ok && i < items.size; i++)
        ok = append_value(scalar, option, arrow_item(value, items.first + i));
    return ok;
}

static const ssjoin_option *option_of(const char *parameter)
{
    const ssjoin_option *option = NULL;
    for (size_t i = 0; (option = ssjoin_option_at(i)); i++) {
        size_t size = strlen(option->name);
        if (strncmp(parameter, option->name, size) == 0 &&
            (!parameter[size] || (has_plural(option) && strcmp(parameter + size, "s") == 0)))
            return option;
    }
    return NULL;
}

bool sql_call(struct scalar_call *scalar)
{
    duckdb_list_entry *list =
        (duckdb_list_entry *)duckdb_vector_get_data(scalar->result) + scalar->row;
    struct span left = string_at(argument(scalar, 0), scalar->row);
    struct ArrowSchema schema = {0};
    struct ArrowArray array = {0};
    struct arrow_type type = {0};
    list->offset = duckdb_list_vector_get_size(scalar->result);
    bool ok = (left.size || error_misuse(&scalar->error, "give the name of a table")) &&
              append(scalar, left) && append(scalar, string_at(argument(scalar, 1), scalar->row)) &&
              export_row_type(argument(scalar, 2), &schema, &scalar->error) &&
              ((arrow_type_init(&type, &schema) &&
                export_values(argument(scalar, 2), scalar->row + 1, &array)) ||
               error_no_memory(&scalar->error));
    for (u32 i = 0; ok && i < type.child_count; i++) {
        struct arrow_value value = arrow_member(arrow_value_at(&type, &array, scalar->row), i);
        const ssjoin_option *option = option_of(schema.children[i]->name);
        ok = !value.type || !option || append_option(scalar, option, value);
    }
    list->length = duckdb_list_vector_get_size(scalar->result) - list->offset;
    arrow_type_free(&type);
    ARROW_RELEASE(&array);
    ARROW_RELEASE(&schema);
    return ok;
}
