/* What a query's options come to, before any table is seen. */
#ifndef SSJOIN_QUERY_PLAN_H
#define SSJOIN_QUERY_PLAN_H

#include "query/arguments.h"

#define RULE_NAME_SIZE 256

/* A value of `require`. */
struct column_rule {
    char column[RULE_NAME_SIZE];
    char threshold[RULE_NAME_SIZE];
    const char *right_column;
    const char *measure;
};

/* A value of `prefer`. */
struct preference {
    char column[RULE_NAME_SIZE];
    bool is_fullest;
    bool is_lowest;
};

#define MAX_PREFERENCES 8

/* Starts zeroed. Points into itself. */
struct query_plan {
    struct arguments arguments;
    ssjoin_request request;
    u32 tables;
    ssjoin_options options;      /* as far as the arguments tell */
    ssjoin_options tokenization; /* as it was given; an index that exists has its own */
    ssjoin_requirement requirements[SSJOIN_MAX_REQUIREMENTS];
    struct column_rule rules[SSJOIN_MAX_REQUIREMENTS];
    struct preference preferences[MAX_PREFERENCES];
    u32 preference_count;
};

/* Checks the arguments against each other, and fills in the rest. */
bool plan_make(struct query_plan *plan, u32 tables, ssjoin_error *error);

#define ASKED(plan, what) (((plan)->request.asks & SSJOIN_ASKS_##what) != 0)

static inline bool plan_stores(const struct query_plan *plan)
{
    return ASKED(plan, SAVE) || ASKED(plan, ADD);
}

static inline bool plan_changes(const struct query_plan *plan)
{
    return ASKED(plan, CHANGE);
}

static inline bool plan_loads(const struct query_plan *plan)
{
    return ASKED(plan, SEARCH) || ASKED(plan, ADD) || ASKED(plan, REMOVE);
}

/* Whether pairs have their right records from another table, or from an index. */
static inline bool plan_has_right(const struct query_plan *plan)
{
    return ASKED(plan, RIGHT) || ASKED(plan, SEARCH);
}

/* Whether the answer is some of the left table's rows. */
static inline bool plan_selects(const struct query_plan *plan)
{
    return ASKED(plan, DEDUP) || ASKED(plan, UNMATCHED);
}

static inline bool plan_prefers_fullest(const struct query_plan *plan)
{
    for (u32 i = 0; i < plan->preference_count; i++)
        if (plan->preferences[i].is_fullest)
            return true;
    return false;
}

static inline u64 plan_memory(const struct query_plan *plan)
{
    return plan->request.max_memory ? plan->request.max_memory : ssjoin_default_max_memory();
}

/* NULL if there is no index. */
const char *plan_index_path(const struct query_plan *plan);

#endif
