#include "query/bind.h"

#include <stdlib.h>

#include "arrow/value_text.h"
#include "base/names.h"
#include "query/column_path.h"
#include "query/indexing.h"
#include "query/token_sets.h"

/* ---- Forms ---- */

struct binder {
    ssjoin_query *query;
    struct side *side;
};

static bool refuse_type(struct binder binder, const struct query_column *column, const char *what)
{
    const struct side *side = binder.side;
    bool is_table = side->table.kind == SSJOIN_TABLE;
    return refuse_record(SSJOIN_ERROR_TYPE, (u32)(side - binder.query->sides), SSJOIN_NO_RECORD,
                         &binder.query->error, "%s%s%s%s: %s", side->table.name,
                         is_table ? ", column '" : "", is_table ? column->name : "",
                         is_table ? "'" : "", what);
}

static bool can_be_text(struct binder binder, const struct arrow_type *type)
{
    return arrow_has_text(type) && (type->kind != ARROW_STRUCT || binder.query->client.all_text);
}

/* A column is read once in each form that it is needed in. */
static struct query_column *use(struct binder binder, struct query_column column, enum form form)
{
    struct side *side = binder.side;
    const struct arrow_type *type = column.type;
    column.form = type->kind == ARROW_STRING && form != FORM_TYPED ? FORM_TEXT : form;
    if (form == FORM_TYPED ? arrow_type_has(type, ARROW_UNKNOWN)
                           : form != FORM_PRESENCE && !can_be_text(binder, type)) {
        refuse_type(binder, &column, "cannot read ");
        error_append(&binder.query->error, "%s values%s", arrow_kind_name(type->kind),
                     form == FORM_TYPED ? "" : " as text");
        return NULL;
    }
    for (struct query_column *old = side->columns; old < side->columns + side->column_count; old++)
        if (old->type == type && old->form == column.form)
            return old;
    side->columns[side->column_count] = column;
    return &side->columns[side->column_count++];
}

/* Bytes that are no text are written as a key's are, and need not stop the run. */
static enum form label_text(const struct query_column *column)
{
    return arrow_type_has(column->type, ARROW_BINARY) ? FORM_KEY : FORM_TEXT;
}

static struct column_list new_list(struct side *side, u32 count)
{
    side->listed_count += count;
    return (struct column_list){side->listed + side->listed_count - count, count};
}

static struct column_list use_all(struct binder binder, const char *const *names, u32 count,
                                  enum form form)
{
    struct column_list list = new_list(binder.side, count);
    struct query_column column;
    for (u32 i = 0; i < count && query_ok(binder.query); i++)
        if (find_column(binder.side, names[i], true, &column, &binder.query->error))
            list.items[i] = use(binder, column, form);
    return list;
}

static struct query_column *use_label(struct binder binder, const char *name, bool is_needed,
                                      bool as_text)
{
    struct query_column column;
    if (!name || !query_ok(binder.query) ||
        !find_column(binder.side, name, is_needed, &column, &binder.query->error))
        return NULL;
    return use(binder, column, as_text ? label_text(&column) : FORM_TYPED);
}

/* An index has only text, so a dropped row's keeper, which may be in one, is shown as text. */
static void use_labels(struct binder binder, const struct column_names *names)
{
    const struct query_plan *plan = &binder.query->plan;
    struct side *side = binder.side;
    bool as_text = binder.query->client.all_text || ASKED(plan, NO_JOIN) ||
                   (ASKED(plan, DEDUP) && ASKED(plan, SEARCH));
    side->id = use_label(binder, names->id, true, as_text);
    side->shown = new_list(side, names->shown.count);
    for (u32 i = 0; i < names->shown.count; i++)
        side->shown.items[i] = use_label(binder, names->shown.items[i], names->must_show, as_text);
    u32 has_id = plan_stores(plan) && names->id;
    side->stored = new_list(side, has_id + names->stored.count);
    for (u32 i = 0; i < side->stored.count; i++)
        side->stored.items[i] = use_label(binder, stored_name(names, i), true, true);
}

/* Their order is no property of the values, and may differ from one batch to the next. */
static bool has_ordered_words(const struct side *side, const struct query_column *column)
{
    const struct arrow_type *type = &side->type.children[column->path[0]];
    return type->kind == ARROW_DICTIONARY && type->schema->flags & ARROW_FLAG_DICTIONARY_ORDERED &&
           column->type->kind == ARROW_STRING;
}

static void use_preferences(struct binder binder)
{
    const struct query_plan *plan = &binder.query->plan;
    struct side *side = binder.side;
    struct query_column column;
    side->preferred = new_list(side, plan->preference_count);
    for (u32 i = 0; i < plan->preference_count && query_ok(binder.query); i++) {
        if (plan->preferences[i].is_fullest ||
            !find_column(side, plan->preferences[i].column, true, &column, &binder.query->error))
            continue;
        if (has_ordered_words(side, &column))
            refuse_type(binder, &column,
                        "cannot prefer by ordered categories; use a column of their codes");
        side->preferred.items[i] = use(binder, column, FORM_TEXT);
    }
    side->every = new_list(side, plan_prefers_fullest(plan) ? side->type.child_count : 0);
    for (u32 i = 0; i < side->every.count; i++)
        side->every.items[i] = use(binder, whole_column(&side->type, i), FORM_PRESENCE);
}

static bool find_only_column(struct binder binder, struct query_column *column)
{
    const struct side *side = binder.side;
    ssjoin_error *error = &binder.query->error;
    if (side->type.child_count != 1) {
        error_misuse(error, "%s has %s columns, so choose with %s", side->table.name,
                     side->type.child_count ? "several" : "no",
                     SPELLED(&binder.query->plan.arguments, OPTION_COLUMN));
        list_columns(side, "its", error);
        return false;
    }
    *column = whole_column(&side->type, 0);
    return true;
}

/* Bytes, such as pictures, and values that have no text are left out. */
static void use_all_but_id(struct binder binder, const char *id_name)
{
    struct side *side = binder.side;
    struct query_column id = {0};
    if (id_name && !find_column(side, id_name, true, &id, &binder.query->error))
        return;
    side->compared = new_list(side, side->type.child_count);
    side->compared.count = 0;
    for (u32 i = 0; i < side->type.child_count; i++) {
        struct query_column column = whole_column(&side->type, i);
        if (column.type != id.type && can_be_text(binder, column.type) &&
            !arrow_type_has(column.type, ARROW_BINARY))
            side->compared.items[side->compared.count++] = use(binder, column, FORM_TEXT);
    }
    if (side->compared.count == 0 &&
        !error_misuse(&binder.query->error, "%s has no column to compare", side->table.name))
        list_columns(side, "its", &binder.query->error);
}

static void use_compared(struct binder binder, const struct column_names *all)
{
    ssjoin_names names = all->compared;
    ssjoin_query *query = binder.query;
    struct side *side = binder.side;
    struct query_column column = {0};
    if (names.count == 0 && ASKED(&query->plan, LINK) && side->type.child_count > 1) {
        use_all_but_id(binder, all->id);
    } else if (names.count > 1) {
        side->compared = use_all(binder, names.items, names.count, FORM_TEXT);
    } else if (names.count ? find_column(side, names.items[0], true, &column, &query->error)
                           : find_only_column(binder, &column)) {
        bool is_set = column.type->kind == ARROW_LIST && !query->client.all_text;
        side->compared = new_list(side, 1);
        side->compared.items[0] = use(binder, column,
                                      ASKED(&query->plan, REMOVE) ? label_text(&column)
                                      : is_set                    ? FORM_TOKENS
                                                                  : FORM_TEXT);
        if (is_set && given(&query->plan.arguments, OPTION_TEXT))
            side->token_sets = use(binder, column, FORM_TYPED);
    }
}

static bool open_table(ssjoin_query *query, struct side *side)
{
    struct ArrowArrayStream *stream = &side->stream;
    if (stream->get_schema(stream, &side->schema) != 0) {
        const char *reason = stream->get_last_error(stream);
        side->schema.release = NULL;
        return error_set(&query->error, SSJOIN_ERROR_IO, "cannot read %s: %s", side->table.name,
                         reason ? reason : "it has no schema");
    }
    if (!arrow_type_init(&side->type, &side->schema))
        return error_no_memory(&query->error);
    if (side->type.kind != ARROW_STRUCT)
        return error_misuse(&query->error,
                            "%s must be a stream of structs, with a child for each column",
                            side->table.name);
    const struct column_names *names = &side->names;
    /* Four more are the only column, its token sets, and the id in two forms. */
    size_t most = (size_t)names->compared.count + names->keys.count + names->shown.count +
                  names->stored.count + SSJOIN_MAX_REQUIREMENTS + MAX_PREFERENCES +
                  2 * (size_t)side->type.child_count + 4;
    side->columns = calloc(most, sizeof *side->columns);
    side->listed = calloc(most, sizeof(struct query_column *));
    return (side->columns && side->listed) || error_no_memory(&query->error);
}

static bool bind_side(ssjoin_query *query, u32 number)
{
    struct side *side = &query->sides[number];
    struct binder binder = {query, side};
    struct column_names names = side->names;
    bool beside_table =
        plan_loads(&query->plan) || query->sides[!number].table.kind == SSJOIN_TABLE;
    if (side->table.kind != SSJOIN_TABLE && side->wanted.may_be_lines && beside_table)
        names = (struct column_names){.shown = names.shown};
    if (!open_table(query, side))
        return false;
    use_compared(binder, &names);
    side->keys = use_all(binder, names.keys.items, names.keys.count, FORM_KEY);
    side->required =
        use_all(binder, names.required, query->plan.options.requirement_count, FORM_TEXT);
    use_labels(binder, &names);
    use_preferences(binder);
    return query_ok(query);
}

/* ---- Both sides ---- */

static bool check_shown(ssjoin_query *query)
{
    const struct side *sides = query->sides;
    for (u32 i = 0; i < sides[0].shown.count && plan_has_right(&query->plan); i++) {
        if (sides[0].shown.items[i] || sides[1].shown.items[i])
            continue;
        error_misuse(&query->error, "neither %s nor %s has a column '%s' to show",
                     sides[0].table.name, sides[1].table.name, sides[0].names.shown.items[i]);
        list_columns(sides, "the left", &query->error);
        return ASKED(&query->plan, SEARCH)
                   ? error_append(&query->error, "; an index has only those that it was saved with")
                   : list_columns(sides + 1, "the right", &query->error);
    }
    return true;
}

static void move_column(struct column_list list, u32 from, u32 to)
{
    struct query_column *moved = list.items[from];
    memmove(list.items + to + 1, list.items + to, (from - to) * sizeof(struct query_column *));
    list.items[to] = moved;
}

/* A link takes columns in the same place for the same, unless their values speak against it. So
 * those that have one name come first on both sides. */
static void align_columns(ssjoin_query *query)
{
    struct column_list left = query->sides[0].compared;
    struct column_list right = query->sides[1].compared;
    for (u32 i = 0, shared = 0; i < left.count; i++) {
        for (u32 k = shared; k < right.count; k++) {
            if (name_compare(span_of(left.items[i]->name), span_of(right.items[k]->name)) ==
                NAME_DIFFERENT)
                continue;
            move_column(left, i, shared);
            move_column(right, k, shared++);
            break;
        }
    }
}

bool bind_tables(ssjoin_query *query)
{
    for (u32 side = 0; side < query->plan.tables; side++)
        if (!bind_side(query, side))
            return false;
    if (ASKED(&query->plan, LINK) && !given(&query->plan.arguments, OPTION_RIGHT_COLUMN))
        align_columns(query);
    return indexing_bind(query) && check_shown(query) &&
           (ASKED(&query->plan, REMOVE) || bind_token_sets(query));
}
