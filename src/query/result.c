#include "query/result.h"

#include <stdio.h>
#include <stdlib.h>

#include "arrow/builder.h"

#define OWN_FIELDS 18 /* besides rules and shown columns */

struct naming {
    const ssjoin_query *query;
    struct result *result;
    const char *records[2]; /* the names of a row's two records */
    u32 sides;              /* that have labels */
};

static bool has_field(const struct result *result, const char *name)
{
    for (u32 i = 0; i < result->count; i++)
        if (strcmp(result->fields[i].name, name) == 0)
            return true;
    return false;
}

/* Named FIRST_SECOND, or by whichever is not empty, with a number after it if that is taken. */
static void add_field(struct result *result, const char *first, const char *second,
                      struct result_field field)
{
    int length = snprintf(field.name, sizeof field.name, "%.140s%s%.140s", first,
                          *first && *second ? "_" : "", second);
    for (int copy = 2; has_field(result, field.name); copy++)
        (void)snprintf(field.name + length, sizeof field.name - (size_t)length, "_%d", copy);
    result->fields[result->count++] = field;
}

/* `own` is the column of the record's side, and `other` that of the right side. */
static struct result_field record_field(const ssjoin_query *query, u32 side,
                                        const struct query_column *own,
                                        const struct query_column *other)
{
    bool may_be_indexed = side && ASKED(&query->plan, DEDUP) && ASKED(&query->plan, SEARCH);
    bool is_other = side && !ASKED(&query->plan, DEDUP);
    const struct query_column *column = is_other ? other : own;
    return (struct result_field){.kind = column && column->form == FORM_TYPED ? FIELD_TYPED
                                                                              : FIELD_STRINGS,
                                 .is_right = side,
                                 .side = is_other ? right_side(query) : query->sides,
                                 .column = column,
                                 .may_be_indexed = may_be_indexed,
                                 .indexed = may_be_indexed ? other : NULL};
}

static void add_records(struct naming n)
{
    for (u32 side = 0; side < 2; side++) {
        struct result_field field =
            record_field(n.query, side, n.query->sides[0].id, right_side(n.query)->id);
        field.is_id = (field.column || field.indexed) && !ASKED(&n.query->plan, SETS);
        field.kind = field.is_id ? field.kind : FIELD_POSITION;
        add_field(n.result, n.records[side], "", field);
    }
}

static void add_score(struct naming n, const char *first, const char *second, enum field_kind kind,
                      u32 rule)
{
    add_field(n.result, first, second,
              (struct result_field){.kind = kind, .is_right = true, .rule = rule});
}

static void add_scores(struct naming n)
{
    const struct query_plan *plan = &n.query->plan;
    add_score(n, "similarity", "", FIELD_SIMILARITY, 0);
    if (ASKED(plan, LINK))
        add_score(n, "confidence", "", FIELD_CONFIDENCE, 0);
    if (ASKED(plan, DEDUP) && ASKED(plan, SEARCH))
        add_score(n, "kept_in", "", FIELD_KEPT_IN, 0);
    if (ASKED(plan, DEDUP) || ASKED(plan, HISTOGRAM))
        return;
    if (given(&plan->arguments, OPTION_MAX_EDITS))
        add_score(n, "edits", "", FIELD_EDITS, 0);
    for (u32 i = 0; i < plan->options.requirement_count; i++)
        add_score(
            n, plan->rules[i].column, plan->rules[i].measure,
            plan->requirements[i].measure == SSJOIN_EDITS ? FIELD_RULE_EDITS : FIELD_RULE_SCORE, i);
}

static void add_label(struct naming n, const char *name, const struct query_column *left,
                      const struct query_column *right)
{
    for (u32 side = 0; side < n.sides; side++) {
        struct result_field field = record_field(n.query, side, left, right);
        if (field.column || field.indexed)
            add_field(n.result, n.sides == 2 ? n.records[side] : "", name, field);
    }
}

static const struct query_column *shown_text(const struct side *side)
{
    return side->token_sets ? side->token_sets : &side->text;
}

static void add_labels(struct naming n)
{
    const struct arguments *arguments = &n.query->plan.arguments;
    const struct side *left = n.query->sides;
    const struct side *right = right_side(n.query);
    if (given(arguments, OPTION_TEXT))
        add_label(n, "text", shown_text(left), shown_text(right));
    for (u32 i = 0; i < left->shown.count; i++)
        add_label(n, left->names.shown.items[i], left->shown.items[i], right->shown.items[i]);
    for (u32 side = 0; side < n.sides && given(arguments, OPTION_ORIGIN); side++) {
        struct result_field field = record_field(n.query, side, NULL, NULL);
        for (int i = 0; i < 2 && field.side->table.file_count; i++) {
            field.kind = i ? FIELD_ROW : FIELD_FILE;
            add_field(n.result, n.sides == 2 ? n.records[side] : "", i ? "row" : "file", field);
        }
    }
}

struct result *result_make(const ssjoin_query *query)
{
    const struct query_plan *plan = &query->plan;
    size_t most =
        OWN_FIELDS + plan->options.requirement_count + (size_t)2 * query->sides[0].shown.count;
    struct naming n = {query,
                       calloc(1, sizeof(struct result) + most * sizeof(struct result_field)),
                       {"left", "right"},
                       2};
    bool lists_dropped = given(&plan->arguments, OPTION_DROPPED);
    if (!n.result || ASKED(plan, OWN_ROWS) || ASKED(plan, NO_JOIN) ||
        (ASKED(plan, COUNT) && !lists_dropped))
        return n.result;
    if (lists_dropped)
        n = (struct naming){query, n.result, {"dropped", "kept"}, 2};
    if (ASKED(plan, CLUSTERS) || ASKED(plan, SETS))
        n = (struct naming){
            query, n.result, {"record", ASKED(plan, SETS) ? "token" : "cluster"}, 1};
    add_records(n);
    if (n.sides == 2)
        add_scores(n);
    if (given(&plan->arguments, OPTION_SIZES))
        add_score(n, "size", "", FIELD_SIZE, 0);
    add_labels(n);
    for (u32 side = 0; side < 2 && query->has_parts; side++) {
        struct result_field field = record_field(query, side, NULL, NULL);
        field.kind = FIELD_POSITION;
        add_field(n.result, side ? "ssjoin.partner" : "ssjoin.position", "", field);
    }
    return n.result;
}

static bool field_schema(const struct result_field *field, bool has_parts,
                         struct ArrowSchema *schema)
{
    const char *format = field->kind >= FIELD_STRINGS      ? "U"
                         : field->kind >= FIELD_SIMILARITY ? "g"
                                                           : "l";
    const char *role = field->is_id                ? "id"
                       : field->kind <= FIELD_ROW  ? "position"
                       : field->kind == FIELD_SIZE ? "size"
                                                   : NULL;
    const char *stored =
        field->kind == FIELD_STRINGS && field->column ? field->column->stored_type : NULL;
    return (field->kind == FIELD_TYPED
                ? arrow_built_schema(schema, field->column->type, field->name)
                : arrow_schema_init(schema, format, field->name, 0)) &&
           (!role || arrow_add_metadata(schema, ARROW_ROLE_KEY, span_of(role))) &&
           (!has_parts || !field->side ||
            arrow_add_metadata(schema, ARROW_SIDE_KEY, span_of(field->is_right ? "1" : "0"))) &&
           (!has_parts || field->kind != FIELD_TYPED ||
            arrow_add_metadata(schema, ARROW_COLUMN_KEY, span_of(field->column->name))) &&
           (!stored || arrow_add_metadata(schema, ARROW_TYPE_KEY, span_of(stored)));
}

static bool rows_schema(const ssjoin_query *query, struct ArrowSchema *schema, const char *name)
{
    const struct result *result = query->result;
    bool ok = arrow_schema_init(schema, "+s", name, result->count);
    for (u32 i = 0; ok && i < result->count; i++)
        ok = field_schema(&result->fields[i], query->has_parts, schema->children[i]);
    return ok;
}

bool result_schema(const ssjoin_query *query, struct ArrowSchema *schema)
{
    if (!ASKED(&query->plan, HISTOGRAM))
        return rows_schema(query, schema, "");
    return arrow_schema_init(schema, "+s", "", 4) &&
           arrow_schema_init(schema->children[0], "g", "low", 0) &&
           arrow_schema_init(schema->children[1], "g", "high", 0) &&
           arrow_schema_init(schema->children[2], "l", "pairs", 0) &&
           arrow_schema_init(schema->children[3], "+l", "examples", 1) &&
           rows_schema(query, schema->children[3]->children[0], "item");
}
