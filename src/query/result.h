/* The columns of a query's result. */
#ifndef SSJOIN_QUERY_RESULT_H
#define SSJOIN_QUERY_RESULT_H

#include "query/query.h"

enum field_kind {
    FIELD_POSITION,
    FIELD_ROW, /* within its file */
    FIELD_SIZE,
    FIELD_EDITS,
    FIELD_RULE_EDITS,
    /* Fractions: */
    FIELD_SIMILARITY,
    FIELD_CONFIDENCE,
    FIELD_RULE_SCORE,
    /* Strings: */
    FIELD_STRINGS,
    FIELD_FILE,
    FIELD_KEPT_IN,
    /* As its column: */
    FIELD_TYPED
};

#define FIELD_NAME_SIZE 300

struct result_field {
    char name[FIELD_NAME_SIZE];
    enum field_kind kind;
    bool is_right; /* it follows a row's right record, and is null without one */
    bool is_id;
    u32 rule;
    const struct side *side;
    const struct query_column *column;
    /* A dropped row's keeper may be in an index, whose records are numbered on from the side's. */
    bool may_be_indexed;
    const struct query_column *indexed;
};

/* Of a row of pairs; a histogram has such rows as its examples. */
struct result {
    u32 count;
    struct result_field fields[];
};

/* For a bound query. From malloc, or NULL. */
struct result *result_make(const ssjoin_query *query);

/* False if memory ran out. Release it even then. */
bool result_schema(const ssjoin_query *query, struct ArrowSchema *schema);

#endif
