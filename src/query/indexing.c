#include "query/indexing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/names.h"

#define TOKEN_SETS "large_list" /* the type of an index's records if they are not text */
#define TYPE_NAME_SIZE 16

static const ssjoin_index_info *info_of(const ssjoin_query *query)
{
    return ssjoin_index_describe(*query->index);
}

bool indexing_holds_token_sets(const ssjoin_query *query)
{
    ssjoin_names types = info_of(query)->layout->types;
    return types.count && strcmp(types.items[0], TOKEN_SETS) == 0;
}

static ssjoin_options with_limit(const ssjoin_query *query, ssjoin_options options)
{
    options.struct_size = sizeof options;
    options.temp_dir = query->plan.request.temp_dir;
    options.max_memory = indexing_memory(query) ? max64(2 * indexing_memory(query), MIB)
                                                : query->plan.request.max_memory;
    return options;
}

/* The number of a value, the last if several have the name, or their count. */
static u32 find_value(const ssjoin_layout *layout, const char *name)
{
    for (u32 i = layout->values.count; i-- > 0;)
        if (name_compare(span_of(layout->values.items[i]), span_of(name)) != NAME_DIFFERENT)
            return i;
    return layout->values.count;
}

/* ---- Opening ---- */

/* Goes on with what the index has. */
static bool contradict(ssjoin_query *query, enum option_id option, const char *value,
                       const char *ending)
{
    return error_misuse(&query->error, "%s%s%s contradicts the index %s, which %s",
                        SPELLED(&query->plan.arguments, option), *value ? " " : "", value,
                        plan_index_path(&query->plan), ending);
}

/* As struct argument numbers it, from 1; 0 if the option is not set. */
static u64 setting(const ssjoin_options *o, enum option_id option)
{
    switch (option) {
    case OPTION_TOKENS:
        return o->tokens + (u64)1;
    case OPTION_QGRAM:
        return o->qgram;
    case OPTION_SHINGLE:
        return o->shingle;
    case OPTION_MULTISET:
        return o->multiset;
    case OPTION_KEEP:
        return o->keep;
    default:
        return o->fold;
    }
}

static bool check_tokenization(ssjoin_query *query)
{
    const struct arguments *arguments = &query->plan.arguments;
    for (enum option_id option = OPTION_TOKENS; option <= OPTION_FOLD; option++) {
        const ssjoin_option *row = &option_table[option];
        u64 own = setting(info_of(query)->options, option);
        if (!given(arguments, option) || setting(&query->plan.tokenization, option) == own)
            continue;
        contradict(query, option, value_of(arguments, option), own ? "has " : "was saved without ");
        error_append(&query->error, "%s", SPELLED(arguments, option));
        for (u32 i = 0, listed = 0; row->choices && row->choices[i]; i++)
            if (row->is_list ? own >> i & 1 : own == i + 1)
                error_append(&query->error, "%s%s", listed++ ? "," : " ", row->choices[i]);
        return own && !row->choices && error_append(&query->error, " %" PRIu64, own);
    }
    return true;
}

/* For a table whose rows will be added. */
static bool name_stored(ssjoin_query *query, const ssjoin_layout *layout,
                        struct column_names *names)
{
    if (names->id && !layout->has_id)
        return contradict(query, OPTION_ID, "", "has no ids");
    for (u32 i = 0; i < names->shown.count; i++)
        if (find_value(layout, names->shown.items[i]) == layout->values.count)
            return contradict(query, OPTION_SHOW, names->shown.items[i], "lacks it");
    if (layout->has_id && !names->id)
        names->id = layout->values.items[0];
    names->stored = (ssjoin_names){layout->values.items + layout->has_id,
                                   layout->values.count - layout->has_id};
    return true;
}

static bool adopt_names(ssjoin_query *query, const ssjoin_layout *layout)
{
    struct query_plan *plan = &query->plan;
    struct column_names *names = &query->sides[0].names;
    if (names->keys.count && names->keys.count != layout->keys.count)
        return contradict(query, OPTION_BLOCK, "", "has ") ||
               error_append(&query->error, "%" PRIu32 " block key%s", layout->keys.count,
                            layout->keys.count == 1 ? "" : "s");
    if (given(&plan->arguments, OPTION_BLOCK_ANY) && layout->keys.count == 0)
        return contradict(query, OPTION_BLOCK_ANY, "", "has no keys");
    names->keys = names->keys.count ? names->keys : layout->keys;
    names->compared = names->compared.count ? names->compared : layout->columns;
    for (u32 i = 0; i < plan->options.requirement_count; i++) {
        plan->requirements[i].value = find_value(layout, plan->rules[i].right_column);
        if (plan->requirements[i].value == layout->values.count)
            return error_misuse(
                &query->error,
                "%s needs the column '%s', which the index %s lacks; save it with %s",
                SPELLED(&plan->arguments, OPTION_REQUIRE), plan->rules[i].right_column,
                plan_index_path(plan), SPELLED(&plan->arguments, OPTION_SHOW));
    }
    return !ASKED(plan, ADD) || name_stored(query, layout, names);
}

bool indexing_open(ssjoin_query *query)
{
    const struct query_plan *plan = &query->plan;
    const char *path = plan_index_path(plan);
    bool has_file = query->index == &query->own_index;
    if (!plan_loads(plan))
        return !path || !has_file || given(&plan->arguments, OPTION_FORCE) ||
               ssjoin_index_check_overwrite(NULL, path, &query->error) == SSJOIN_OK ||
               error_append(&query->error, "; choose another name, or add %s",
                            SPELLED(&plan->arguments, OPTION_FORCE));
    ssjoin_options limit = with_limit(query, (ssjoin_options){0});
    if (has_file && ssjoin_index_load(path, &limit, query->index, &query->error) != SSJOIN_OK)
        return false;
    if (!*query->index)
        return error_misuse(&query->error, "there is no index");
    return check_tokenization(query) && adopt_names(query, info_of(query)->layout);
}

/* ---- As the right side ---- */

bool indexing_bind(ssjoin_query *query)
{
    if (!ASKED(&query->plan, SEARCH))
        return true;
    const ssjoin_layout *layout = info_of(query)->layout;
    ssjoin_names shown = query->sides[0].names.shown;
    struct side *side = &query->sides[1];
    if (indexing_holds_token_sets(query) && given(&query->plan.arguments, OPTION_TEXT))
        return contradict(query, OPTION_TEXT, "", "holds token sets");
    side->table.name = plan_index_path(&query->plan);
    side->columns = calloc(layout->values.count + (size_t)1, sizeof *side->columns);
    side->listed = calloc(shown.count + (size_t)1, sizeof(struct query_column *));
    if (!side->columns || !side->listed)
        return error_no_memory(&query->error);
    side->column_count = layout->values.count;
    for (u32 i = 0; i < layout->values.count && layout->types.count; i++)
        side->columns[i].stored_type = layout->types.items[i + 1];
    side->id = layout->has_id ? side->columns : NULL;
    side->shown = (struct column_list){side->listed, shown.count};
    for (u32 i = 0; i < shown.count; i++) {
        u32 value = find_value(layout, shown.items[i]);
        side->listed[i] = value < layout->values.count ? &side->columns[value] : NULL;
    }
    return true;
}

void indexing_read(ssjoin_query *query)
{
    if (!ASKED(&query->plan, SEARCH))
        return;
    const ssjoin_input *records = info_of(query)->records;
    struct side *side = &query->sides[1];
    side->count = records->count;
    side->text.strings = records->text;
    side->table.trim = records->trim;
    side->table.user = records->user;
    for (u32 i = 0; i < side->column_count; i++)
        side->columns[i].strings = records->values[i];
}

/* ---- Storing ---- */

/* Arrow's names for the types that can be had again from their text. */
static const char *type_name(const struct arrow_type *type, char text[TYPE_NAME_SIZE])
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    if (arrow_is_integer(type) && type->width <= sizeof(u64))
        (void)snprintf(text, TYPE_NAME_SIZE, "%sint%u", type->kind == ARROW_SIGNED ? "" : "u",
                       8 * type->width);
    else if (type->kind == ARROW_TIMESTAMP && !type->schema->format[strlen("tss:")])
        (void)snprintf(text, TYPE_NAME_SIZE, "timestamp[%s]", units[type->scale / 3]);
    else if (type->kind == ARROW_FLOAT)
        return type->width == 2 ? "halffloat" : type->width == 4 ? "float" : "double";
    else if (type->kind == ARROW_DATE)
        return type->width == 4 ? "date32[day]" : "date64[ms]";
    else
        return type->kind == ARROW_BOOL ? "bool" : "large_string";
    return text;
}

static bool create(ssjoin_query *query)
{
    const struct side *side = &query->sides[0];
    const struct column_names *names = &side->names;
    const char *values[1 + MAX_USES] = {names->id};
    const char *types[2 + MAX_USES] = {query->has_token_sets ? TOKEN_SETS : "large_string"};
    char type_names[1 + MAX_USES][TYPE_NAME_SIZE];
    u32 has_id = names->id != NULL;
    for (u32 i = 0; i < side->stored.count; i++) {
        values[i] = i < has_id ? names->id : names->stored.items[i - has_id];
        types[i + 1] = type_name(side->stored.items[i]->type, type_names[i]);
    }
    ssjoin_layout layout = {sizeof layout,
                            names->compared,
                            names->keys,
                            {values, side->stored.count},
                            {types, query->client.all_text ? 0 : 1 + side->stored.count},
                            has_id};
    const ssjoin_options *join = &query->call.options;
    ssjoin_options options = with_limit(query, (ssjoin_options){.tokens = join->tokens,
                                                                .qgram = join->qgram,
                                                                .shingle = join->shingle,
                                                                .keep = join->keep,
                                                                .multiset = join->multiset,
                                                                .fold = join->fold});
    return ssjoin_index_new(&layout, &options, query->index, &query->error) == SSJOIN_OK;
}

bool indexing_store(ssjoin_query *query, ssjoin_context *context, const ssjoin_options *limits)
{
    const struct side *side = &query->sides[0];
    ssjoin_column values[SSJOIN_MAX_NAMES];
    ssjoin_input records = query->call.inputs[0];
    records.values = values;
    for (u32 i = 0; i < side->stored.count; i++)
        values[i] = side->stored.items[i]->strings;
    if ((ASKED(&query->plan, SAVE) && !create(query)) ||
        ssjoin_index_add(context, *query->index, &records, query->selection, limits,
                         &query->error) != SSJOIN_OK)
        return false;
    ssjoin_index_deny(*query->index, side->table.denied_modes);
    return query->index != &query->own_index ||
           ssjoin_index_save(*query->index, plan_index_path(&query->plan), &query->error) ==
               SSJOIN_OK;
}
