#include "query/remembered.h"

#include "base/names.h"

/* No option: one of these for each value has how the first run spelled it. */
#define GIVEN_AS "given as"

/* ---- The first run ---- */

static void remember(struct remembered *remembered, const char *name, const char *start,
                     const char *rest)
{
    if (remembered->count < SSJOIN_MAX_NAMES)
        remembered->names[remembered->count] = name;
    remembered->count++;
    text_format(&remembered->bytes, "%s%s", start, rest);
    text_add(&remembered->bytes, "", 1);
}

static void remember_value(struct remembered *remembered, const ssjoin_query *query,
                           enum option_id option, u32 i)
{
    const struct query_plan *plan = &query->plan;
    const char *value = plan->arguments.of[option].items[i];
    const struct query_column *column = option == OPTION_REQUIRE  ? query->sides->required.items[i]
                                        : option == OPTION_PREFER ? query->sides->preferred.items[i]
                                                                  : NULL;
    const char *given_name = !column                    ? ""
                             : option == OPTION_REQUIRE ? plan->rules[i].column
                                                        : plan->preferences[i].column;
    remember(remembered, option_table[option].name,
             column ? lasting_name(query->sides, column, given_name) : "",
             value + strlen(given_name));
}

bool remembered_gather(struct remembered *remembered, ssjoin_query *query)
{
    const struct side *side = query->sides;
    for (enum option_id option = 0; option < OPTION_END; option++)
        for (u32 i = 0;
             option_table[option].is_remembered && i < query->plan.arguments.of[option].count; i++)
            remember_value(remembered, query, option, i);
    for (u32 i = 0; i < side->stored.count; i++)
        remember(remembered, GIVEN_AS, stored_name(&side->names, i), "");
    if (remembered->count > SSJOIN_MAX_NAMES)
        return error_misuse(&query->error, "an index can remember %u options and columns",
                            SSJOIN_MAX_NAMES);
    const char *next = remembered->bytes.bytes;
    for (u32 i = 0; !remembered->bytes.failed && i < remembered->count; i++) {
        remembered->values[i] = next;
        next += strlen(next) + 1;
    }
    return !remembered->bytes.failed || error_no_memory(&query->error);
}

/* ---- Later ones ---- */

u32 find_stored_value(const ssjoin_layout *layout, const char *name)
{
    for (u32 i = layout->values.count; i-- > 0;)
        if (name_compare(span_of(layout->values.items[i]), span_of(name)) != NAME_DIFFERENT)
            return i;
    for (u32 i = 0, value = 0; i < layout->option_names.count; i++) {
        if (strcmp(layout->option_names.items[i], GIVEN_AS) != 0)
            continue;
        if (value < layout->values.count && strcmp(layout->option_values.items[i], name) == 0)
            return value;
        value++;
    }
    return layout->values.count;
}

static const char *recall(const ssjoin_layout *layout, enum option_id option)
{
    for (u32 i = 0; i < layout->option_names.count; i++)
        if (option_find(layout->option_names.items[i]) == option)
            return layout->option_values.items[i];
    return NULL;
}

/* A threshold means something only under its own measure. */
static bool scores_otherwise(const struct query_plan *plan, const ssjoin_layout *layout)
{
    const struct arguments *arguments = &plan->arguments;
    const char *then = recall(layout, OPTION_MEASURE);
    then = then ? then : recall(layout, OPTION_MAX_EDITS) ? "levenshtein" : "jaccard";
    int measure = find_choice(option_table[OPTION_MEASURE].choices, then, strlen(then));
    return ASKED(plan, LINK) ||
           (given(arguments, OPTION_MEASURE)
                ? (int)plan->options.measure != measure
                : given(arguments, OPTION_MAX_EDITS) && measure < (int)SSJOIN_LEVENSHTEIN);
}

/* Marks the options that `forget` names. */
static bool read_forgotten(const struct arguments *arguments, bool *skipped, ssjoin_error *error)
{
    ssjoin_names names = values_of(arguments, OPTION_FORGET);
    for (u32 i = 0; i < names.count; i++) {
        const char *name = names.items[i] + strspn(names.items[i], "-");
        bool known = false;
        for (enum option_id option = 0; option < OPTION_END; option++) {
            const ssjoin_option *row = &option_table[option];
            bool named = row->is_remembered && (!strcmp(name, "all") || !strcmp(name, row->name) ||
                                                !strcmp(name, FLAG_OF(row) + 2));
            skipped[option] |= named;
            known |= named;
        }
        if (!known)
            return refuse_value(arguments, OPTION_FORGET, names.items[i],
                                "an option that an index remembers, such as require, or all",
                                error);
    }
    return true;
}

bool remembered_apply(ssjoin_query *query, const ssjoin_layout *layout)
{
    struct query_plan *plan = &query->plan;
    struct arguments *arguments = &plan->arguments;
    bool skipped[OPTION_END + 1] = {[OPTION_END] = true};
    for (enum option_id option = 0; option < OPTION_END; option++) {
        const ssjoin_option *row = &option_table[option];
        skipped[option] = !row->is_remembered || given(arguments, option) ||
                          row->refuses & plan->request.asks ||
                          (row->needs && !(row->needs & plan->request.asks));
    }
    if (!read_forgotten(arguments, skipped, &query->error))
        return false;
    if (scores_otherwise(plan, layout) ||
        (recall(layout, OPTION_MEASURE) && skipped[OPTION_MEASURE] &&
         !given(arguments, OPTION_MEASURE)))
        skipped[OPTION_THRESHOLD] = skipped[OPTION_MEASURE] = skipped[OPTION_MAX_EDITS] = true;
    for (u32 i = 0; i < layout->option_names.count; i++) {
        enum option_id option = option_find(layout->option_names.items[i]);
        const char *value = layout->option_values.items[i];
        if (skipped[option])
            continue;
        if (!arguments_set(arguments, option, option_table[option].value ? value : NULL,
                           &query->error))
            return false;
        text_format(&query->supplied, " %s%s%s", SPELLED(arguments, option),
                    !*value                   ? ""
                    : arguments->spells_flags ? " "
                                              : "=",
                    value);
    }
    return query->supplied.failed ? error_no_memory(&query->error)
           : !query->supplied.length
               ? true
               : plan_make(plan, plan->tables, &query->error) ||
                     error_append(&query->error, "; the index supplies%s, which %s leaves out",
                                  query->supplied.bytes, SPELLED(arguments, OPTION_FORGET));
}
