#include "query/column_path.h"

#include "base/names.h"
#include "ssjoin_steps.h"

void mark_used_columns(const ssjoin_columns *wanted, ssjoin_names names, bool *used)
{
    for (u32 i = 0; i < names.count; i++) {
        struct span own = span_of(names.items[i]);
        used[i] = wanted->needs_all || (wanted->needs_only && names.count == 1);
        for (u32 k = 0; k < wanted->names.count; k++) {
            struct span name = span_of(wanted->names.items[k]);
            used[i] |= name_as_number(name) == i + (size_t)1;
            for (size_t end = 0; end <= name.size; end++)
                if (end == name.size || name.bytes[end] == '.')
                    used[i] |= name_compare(own, (struct span){name.bytes, end}) != NAME_DIFFERENT;
        }
    }
}

const char *child_name(const struct arrow_type *parent, u32 child)
{
    const char *name = parent->schema->children[child]->name;
    return name ? name : "";
}

/* How many members match the name best. Sets *child to the first. */
static u32 find_member(const struct arrow_type *parent, struct span name, u32 *child)
{
    enum name_match best = NAME_ALIKE;
    u32 count = 0;
    for (u32 i = parent->kind == ARROW_STRUCT ? parent->child_count : 0; i-- > 0;) {
        enum name_match match = name_compare(span_of(child_name(parent, i)), name);
        if (match >= best) {
            count = match > best ? 1 : count + 1;
            best = match;
            *child = i;
        }
    }
    return count;
}

/* A whole name wins over a path into a member. Returns the matches of its last step. */
static u32 find_path(const struct arrow_type *parent, struct span name, struct query_column *column)
{
    for (size_t end = name.size; column->steps < MAX_PATH_STEPS;) {
        u32 child = 0;
        u32 matches = find_member(parent, (struct span){name.bytes, end}, &child);
        if (matches == 0) {
            while (end > 0 && name.bytes[--end] != '.')
                continue;
            if (end == 0)
                break;
            continue;
        }
        column->path[column->steps++] = child;
        column->type = parent = arrow_plain(&parent->children[child]);
        if (end == name.size || matches > 1)
            return matches;
        name = (struct span){name.bytes + end + 1, name.size - end - 1};
        end = name.size;
    }
    return 0;
}

struct query_column whole_column(const struct arrow_type *table, u32 child)
{
    return (struct query_column){child_name(table, child), .path = {child}, .steps = 1,
                                 .type = arrow_plain(&table->children[child])};
}

bool list_columns(const struct side *side, const char *whose, ssjoin_error *error)
{
    char list[MESSAGE_SIZE / 3] = "none";
    if (side->table.kind != SSJOIN_TABLE)
        return error_append(error, "; %s is not a table", side->table.name);
    for (u32 i = 0; i < side->type.child_count; i++)
        name_list(list, sizeof list, span_of(child_name(&side->type, i)), i);
    return error_append(error, "; %s columns are %s", whose,
                        side->table.all_columns ? side->table.all_columns : list);
}

/* How many columns a name, a number or a path stands for. `column` becomes the first. */
static u32 match_column(const struct arrow_type *table, struct span name,
                        struct query_column *column)
{
    u32 matches = find_path(table, name, column);
    size_t number = name_as_number(name);
    if (matches > 0 || number < 1 || number > table->child_count)
        return matches;
    *column = whole_column(table, (u32)number - 1);
    return 1;
}

ssjoin_status ssjoin_find_column(const struct ArrowSchema *table, const char *name, uint32_t *child,
                                 uint32_t *depth)
{
    struct arrow_type type;
    struct query_column column = {0};
    bool is_parsed = arrow_type_init(&type, table);
    *depth = is_parsed && match_column(&type, span_of(name), &column) == 1 ? column.steps : 0;
    *child = column.path[0];
    arrow_type_free(&type);
    return is_parsed ? SSJOIN_OK : SSJOIN_ERROR_MEMORY;
}

bool find_column(const struct side *side, const char *name, bool is_needed,
                 struct query_column *column, ssjoin_error *error)
{
    *column = (struct query_column){.name = name};
    u32 matches =
        side->table.kind == SSJOIN_TABLE ? match_column(&side->type, span_of(name), column) : 0;
    if (matches > 1)
        error_misuse(error,
                     "%s has %u columns named '%s'; choose by number, such as %u for the first",
                     side->table.name, matches, name, column->path[0] + 1);
    if (matches == 0 && is_needed) {
        error_misuse(error, "%s has no column '%s'", side->table.name, name);
        list_columns(side, "its", error);
    }
    return matches == 1;
}
