#include "query/naming.h"

#include "query/indexing.h"

/* The right table follows the left one's names unless it has its own. */
static ssjoin_names names_for(const struct arguments *arguments, u32 side, enum option_id left,
                              enum option_id right)
{
    return values_of(arguments, side && given(arguments, right) ? right : left);
}

static struct column_names given_names(const struct query_plan *plan, u32 side)
{
    const struct arguments *arguments = &plan->arguments;
    ssjoin_names ids = names_for(arguments, side, OPTION_ID, OPTION_RIGHT_ID);
    struct column_names names = {names_for(arguments, side, OPTION_COLUMN, OPTION_RIGHT_COLUMN),
                                 names_for(arguments, side, OPTION_BLOCK, OPTION_RIGHT_BLOCK),
                                 values_of(arguments, OPTION_SHOW),
                                 .id = ids.count ? ids.items[0] : NULL,
                                 .must_show = !plan_has_right(plan)};
    for (u32 i = 0; i < plan->options.requirement_count; i++)
        names.required[i] = side ? plan->rules[i].right_column : plan->rules[i].column;
    return names;
}

/* Unless the list, whose items are in `room`, has it. */
static void add_name(ssjoin_names *list, const char **room, const char *name)
{
    u32 place = 0;
    while (place < list->count && strcmp(room[place], name) != 0)
        place++;
    room[place] = name;
    list->count += place == list->count;
}

/* A new index keeps the shown columns, and those that its rules will need. */
static void name_stored(const struct query_plan *plan, struct side *side)
{
    struct column_names *names = &side->names;
    names->stored = (ssjoin_names){side->stored_names, names->shown.count};
    for (u32 i = 0; i < names->shown.count; i++)
        side->stored_names[i] = names->shown.items[i];
    for (u32 i = 0; i < plan->options.requirement_count; i++)
        add_name(&names->stored, side->stored_names, names->required[i]);
}

/* So that a plain list can be joined with a table, whose names are then not meant for it. */
static bool may_be_lines(const ssjoin_query *query, u32 side)
{
    const struct query_plan *plan = &query->plan;
    const struct arguments *arguments = &plan->arguments;
    const struct column_names *names = &query->sides[side].names;
    if (names->keys.count || plan->options.requirement_count || plan->preference_count)
        return false;
    if (plan_loads(plan))
        return !plan_stores(plan) || !(names->id || names->stored.count);
    if (side)
        return !given(arguments, OPTION_RIGHT_COLUMN) && !given(arguments, OPTION_RIGHT_ID);
    return ASKED(plan, RIGHT) &&
           !(given(arguments, OPTION_COLUMN) && given(arguments, OPTION_RIGHT_COLUMN));
}

static void want(struct side *side, const char *const *names, u32 count)
{
    for (u32 i = 0; i < count; i++)
        add_name(&side->wanted.names, side->wanted_names, names[i]);
}

static void list_wanted(ssjoin_query *query, u32 number)
{
    const struct query_plan *plan = &query->plan;
    struct side *side = &query->sides[number];
    const struct column_names *names = &side->names;
    side->wanted = (ssjoin_columns){{side->wanted_names, 0},
                                    .needs_only = names->compared.count == 0,
                                    .may_be_lines = may_be_lines(query, number)};
    want(side, names->compared.items, names->compared.count);
    want(side, names->keys.items, names->keys.count);
    want(side, names->required, plan->options.requirement_count);
    want(side, names->stored.items, names->stored.count);
    want(side, &names->id, names->id != NULL);
    for (u32 i = 0; i < plan->preference_count; i++)
        want(side, &(const char *){plan->preferences[i].column}, !plan->preferences[i].is_fullest);
    side->wanted.needs_all =
        plan_prefers_fullest(plan) || (ASKED(plan, LINK) && names->compared.count == 0);
    u32 needed = side->wanted.names.count;
    want(side, names->shown.items, names->shown.count);
    side->wanted.needed = names->must_show ? side->wanted.names.count : needed;
}

bool name_columns(ssjoin_query *query)
{
    for (u32 side = 0; side < query->plan.tables; side++)
        query->sides[side].names = given_names(&query->plan, side);
    if (ASKED(&query->plan, SAVE))
        name_stored(&query->plan, query->sides);
    if (!indexing_name(query))
        return false;
    for (u32 side = 0; side < query->plan.tables; side++)
        list_wanted(query, side);
    return true;
}
