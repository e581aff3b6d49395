/* One side of a query: a table or an index. It has names that the options give it, then a schema in
 * which they are found, and last the columns themselves. */
#ifndef SSJOIN_QUERY_SIDE_H
#define SSJOIN_QUERY_SIDE_H

#include <stdatomic.h>

#include "arrow/type.h"
#include "base/strings.h"
#include "base/text.h"
#include "query/plan.h"

#define MAX_PATH_STEPS 16
#define MAX_WANTED (3 * MAX_USES + 2 * SSJOIN_MAX_NAMES)

/* The columns that the options and any index name. */
struct column_names {
    ssjoin_names compared;
    ssjoin_names keys;
    ssjoin_names shown;
    ssjoin_names stored; /* what an index keeps of it besides its id */
    const char *id;
    const char *required[SSJOIN_MAX_REQUIREMENTS];
    bool must_show; /* it is the only side that could have the shown columns */
};

/* The name of what an index keeps as its value `i`. */
static inline const char *stored_name(const struct column_names *names, u32 i)
{
    return names->id && i == 0 ? names->id : names->stored.items[i - (names->id != NULL)];
}

/* What is made of a column's values. */
enum form {
    FORM_TEXT,
    FORM_KEY,
    FORM_TOKENS,   /* a list that is a set of tokens */
    FORM_PRESENCE, /* any text for a value that is there */
    FORM_TYPED     /* they stay in their batches */
};

/* One form of one column. */
struct query_column {
    const char *name;
    u32 path[MAX_PATH_STEPS]; /* a child of the batch, and then any members within it */
    u32 steps;
    const struct arrow_type *type;
    const char *stored_type; /* in an index: what it was before it became text, or NULL */
    u32 stored_number;       /* and which column of ssjoin_index_get it is */
    enum form form;
    ssjoin_column strings; /* once it is read */
    struct area bytes;     /* unless those lie in a batch */
    struct area offsets;
};

struct column_list {
    struct query_column **items; /* an item may be NULL */
    u32 count;
};

/* Starts zeroed. */
struct side {
    struct column_names names;
    ssjoin_columns wanted;
    const char *wanted_names[MAX_WANTED];
    const char *stored_names[MAX_USES + SSJOIN_MAX_REQUIREMENTS];

    ssjoin_table table;
    const u64 *positions; /* of its rows in the input, if it is a part of that */
    struct ArrowArrayStream stream;
    struct ArrowSchema schema;
    struct arrow_type type;
    struct query_column *columns;
    u32 column_count;
    struct query_column **listed; /* room for the lists below */
    u32 listed_count;
    struct column_list compared;
    struct column_list keys;
    struct column_list required;
    struct column_list shown;
    struct column_list preferred;
    struct column_list every;  /* if the fullest row is preferred */
    struct column_list stored; /* the id and other values as text, for an index */
    struct query_column *id;
    struct query_column *token_sets; /* as they were given, if they are to be shown */

    u64 count;
    struct ArrowArray *batches; /* those that are still needed */
    u64 *batch_starts;
    size_t batch_count;
    size_t batch_capacity;
    size_t start_capacity;
    struct query_column text; /* what is compared */

    ssjoin_index *index; /* a snapshot, which has the strings in place of the columns */
    atomic_bool is_damaged;
    ssjoin_error damage; /* that reading it has met */
};

struct arrow_value batch_value(const struct side *side, const struct ArrowArray *batch,
                               const struct query_column *column, u64 row);

/* Of a column in FORM_TYPED. */
struct arrow_value side_value(const struct side *side, const struct query_column *column, u64 row);

/* A value of any form as text. A typed one is written to the start of `scratch`. */
struct span side_text(const struct side *side, const struct query_column *column, u64 row,
                      struct text *scratch);

/* Of a column in another form, for any threads. It is empty if the side turns out `is_damaged`. */
struct span side_string(const struct side *side, const struct query_column *column, u64 row);

/* What finds the column in a table with another order: its own name, if it was given by number. */
const char *lasting_name(const struct side *side, const struct query_column *column,
                         const char *given_name);

void side_free(struct side *side, struct store *store);

/* A failure that a front end words the place of. */
bool refuse_record(ssjoin_status status, u32 side, u64 record, ssjoin_error *error,
                   const char *format, ...) PRINTF_LIKE(5);

/* Which of `count` adjacent batches or files holds a row: the last that starts at or before it. */
size_t range_holding(const u64 *starts, size_t count, u64 row);

#endif
