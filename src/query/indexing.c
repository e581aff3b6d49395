#include "query/indexing.h"

#include <inttypes.h>
#include <stdlib.h>

#include "link/link.h"
#include "query/remembered.h"

bool indexing_holds_token_sets(const ssjoin_query *query)
{
    ssjoin_names types = indexing_layout(query)->types;
    return types.count && strcmp(types.items[0], TOKEN_SETS) == 0;
}

ssjoin_options indexing_limit(const ssjoin_query *query, ssjoin_options options)
{
    options.struct_size = sizeof options;
    options.temp_dir = query->plan.request.temp_dir;
    options.max_memory = indexing_memory(query) ? max64(2 * indexing_memory(query), MIB)
                                                : query->plan.request.max_memory;
    return options;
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
        u64 own = setting(ssjoin_index_settings(*query->index)->options, option);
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
        if (find_stored_value(layout, names->shown.items[i]) == layout->values.count)
            return contradict(query, OPTION_SHOW, names->shown.items[i], "lacks it");
    if (layout->has_id && !names->id)
        names->id = layout->values.items[0];
    names->stored = (ssjoin_names){layout->values.items + layout->has_id,
                                   layout->values.count - layout->has_id};
    return true;
}

bool indexing_name(ssjoin_query *query)
{
    struct query_plan *plan = &query->plan;
    struct column_names *names = &query->sides[0].names;
    if (!plan_loads(plan))
        return !ASKED(plan, SAVE) || !indexing_has_file(query) ||
               given(&plan->arguments, OPTION_FORCE) ||
               ssjoin_index_check_overwrite(NULL, plan_index_path(plan), &query->error) ==
                   SSJOIN_OK ||
               error_append(&query->error, "; choose another name, or add %s",
                            SPELLED(&plan->arguments, OPTION_FORCE));
    const ssjoin_layout *layout = indexing_layout(query);
    enum option_id by_id = ASKED(plan, REMOVE) ? OPTION_REMOVE_FROM_INDEX : OPTION_REPLACE;
    if (given(&plan->arguments, by_id) && !layout->has_id)
        return contradict(query, by_id, "", "has no ids");
    if (ASKED(plan, REMOVE)) {
        ssjoin_names id = {layout->values.items, 1};
        *names = (struct column_names){.compared =
                                           names->id ? values_of(&plan->arguments, OPTION_ID) : id};
        return true;
    }
    if (names->keys.count && names->keys.count != layout->keys.count)
        return contradict(query, OPTION_BLOCK, "", "has ") ||
               error_append(&query->error, "%" PRIu32 " block key%s", layout->keys.count,
                            layout->keys.count == 1 ? "" : "s");
    if (given(&plan->arguments, OPTION_BLOCK_ANY) && layout->keys.count == 0)
        return contradict(query, OPTION_BLOCK_ANY, "", "has no keys");
    names->keys = names->keys.count ? names->keys : layout->keys;
    names->compared = names->compared.count ? names->compared : layout->columns;
    for (u32 i = 0; i < plan->options.requirement_count; i++) {
        plan->requirements[i].value = find_stored_value(layout, plan->rules[i].right_column);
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
    bool has_file = indexing_has_file(query);
    if (path && has_file && strcmp(path, "-") == 0)
        return error_misuse(&query->error, "an index is a file, so it cannot be -");
    if (!plan_loads(plan))
        return true;
    ssjoin_options limit = indexing_limit(query, (ssjoin_options){0});
    if (has_file && ssjoin_index_open(path, &limit, query->index, &query->error) != SSJOIN_OK)
        return false;
    if (!*query->index)
        return error_misuse(&query->error, "there is no index");
    return check_tokenization(query) && remembered_apply(query, indexing_layout(query));
}

/* ---- As the right side ---- */

bool indexing_bind(ssjoin_query *query)
{
    if (!ASKED(&query->plan, SEARCH))
        return true;
    const ssjoin_layout *layout = indexing_layout(query);
    ssjoin_names shown = query->sides[0].names.shown;
    struct side *side = &query->sides[1];
    if (indexing_holds_token_sets(query) && given(&query->plan.arguments, OPTION_TEXT))
        return contradict(query, OPTION_TEXT, "", "holds token sets");
    side->table.name = plan_index_path(&query->plan);
    side->columns = calloc(layout->values.count + (size_t)1, sizeof *side->columns);
    side->listed =
        calloc(shown.count + layout->columns.count + (size_t)1, sizeof(struct query_column *));
    if (!side->columns || !side->listed)
        return error_no_memory(&query->error);
    side->column_count = layout->values.count;
    for (u32 i = 0; i < layout->values.count; i++) {
        side->columns[i].stored_number = i + 1;
        side->columns[i].stored_type = layout->types.count ? layout->types.items[i + 1] : NULL;
    }
    side->id = layout->has_id ? side->columns : NULL;
    side->shown = (struct column_list){side->listed, shown.count};
    for (u32 i = 0; i < shown.count; i++) {
        u32 value = find_stored_value(layout, shown.items[i]);
        side->listed[i] = value < layout->values.count ? &side->columns[value] : NULL;
    }
    u32 fields[SSJOIN_MAX_NAMES];
    side->compared =
        (struct column_list){side->listed + shown.count, find_stored_fields(layout, fields)};
    for (u32 i = 0; i < side->compared.count; i++) {
        side->compared.items[i] = &side->columns[fields[i]];
        side->compared.items[i]->name = layout->columns.items[i];
    }
    return true;
}

bool indexing_read(ssjoin_query *query)
{
    struct side *side = &query->sides[1];
    if (!ASKED(&query->plan, SEARCH))
        return true;
    if (ssjoin_index_snapshot(*query->index, &side->index, &query->error) != SSJOIN_OK)
        return false;
    side->count = ssjoin_index_count(side->index);
    return true;
}
