#include "query/token_sets.h"

#include "arrow/value_text.h"
#include "base/digits.h"
#include "query/indexing.h"

static bool check_token_options(ssjoin_query *query)
{
    const struct query_plan *plan = &query->plan;
    const struct arguments *arguments = &plan->arguments;
    for (enum option_id option = OPTION_TOKENS; option <= OPTION_SHINGLE; option++)
        if (given(arguments, option) && strcmp(value_of(arguments, option), "ints") != 0)
            return error_misuse(&query->error,
                                "%s applies to text, but the records are token sets already",
                                SPELLED(arguments, option));
    if (ASKED(plan, LINK) || plan->options.measure >= SSJOIN_LEVENSHTEIN ||
        plan->options.requirement_count)
        return refuse_record(
            SSJOIN_ERROR_TYPE, 0, SSJOIN_NO_RECORD, &query->error,
            "a link, edits and rules go with text, but the records are token sets");
    return true;
}

#define INTEGER_KINDS (1U << ARROW_SIGNED | 1U << ARROW_UNSIGNED)
#define STRING_KINDS (1U << ARROW_STRING | 1U << ARROW_BINARY)

/* `kinds` has a bit for the tokens of each side. */
static const char *token_problem(const struct query_plan *plan, bool has_text, u32 kinds)
{
    if (has_text)
        return plan_loads(plan)
                   ? "one of the index and the input holds text, and the other token sets"
                   : "some records are text and others are token sets";
    if (kinds & ~(INTEGER_KINDS | STRING_KINDS))
        return "tokens must be strings, bytes or integers of up to 64 bits";
    return kinds & INTEGER_KINDS && kinds & STRING_KINDS
               ? "one input's tokens are integers and the other's are strings"
               : NULL;
}

/* A column of nulls fits text and token sets alike. Integers are their own ids, unless an index
 * needs one spelling for every call, or a negative one could pass for the other side's largest. */
bool bind_token_sets(ssjoin_query *query)
{
    const struct query_plan *plan = &query->plan;
    u32 kinds = 0;
    query->has_token_sets = plan_loads(plan) && indexing_holds_token_sets(query);
    bool has_text = plan_loads(plan) && !query->has_token_sets;
    for (u32 side = 0; side < plan->tables; side++) {
        const struct query_column *column = query->sides[side].compared.items[0];
        if (column->form != FORM_TOKENS) {
            has_text |= column->type->kind != ARROW_NULL || query->sides[side].compared.count > 1;
            continue;
        }
        const struct arrow_type *token = arrow_plain(column->type->children);
        query->has_token_sets = true;
        kinds |= 1U << (arrow_is_integer(token) && token->width > sizeof(u64) ? ARROW_UNKNOWN
                                                                              : token->kind);
    }
    kinds &= ~(1U << ARROW_NULL);
    if (!query->has_token_sets)
        return true;
    const char *problem = token_problem(plan, has_text, kinds);
    query->tokens_are_ids = !plan_index_path(plan) && !query->sides[0].positions &&
                            (kinds == 1U << ARROW_SIGNED || kinds == 1U << ARROW_UNSIGNED);
    return problem
               ? refuse_record(SSJOIN_ERROR_TYPE, 0, SSJOIN_NO_RECORD, &query->error, "%s", problem)
               : check_token_options(query);
}

/* A word is hexadecimal, after a first byte that keeps the empty token a word. */
void add_tokens(struct text *out, struct arrow_value list, bool as_ids)
{
    struct arrow_range range = list.type ? arrow_list_range(list) : (struct arrow_range){0};
    for (u64 i = range.first; i < range.first + range.size; i++) {
        struct arrow_value token = arrow_item(list, i);
        char digits[DIGITS_MAX] = "-";
        if (!token.type)
            continue;
        struct span bytes = arrow_bytes(token);
        if (arrow_is_integer(token.type)) {
            u64 id = 0;
            memcpy(&id, bytes.bytes, bytes.size);
            id = token.type->kind == ARROW_SIGNED ? (u64)arrow_integer(token) : id;
            bool has_sign = !as_ids && token.type->kind == ARROW_SIGNED && id >> 63;
            bytes = (struct span){
                digits,
                (size_t)(digits_integer(digits + has_sign, has_sign ? 0 - id : id) - digits)};
        }
        text_add(out, " 78", as_ids ? 1 : 3);
        if (as_ids)
            text_add(out, bytes.bytes, bytes.size);
        else
            add_hex(out, bytes);
    }
}
