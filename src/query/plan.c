#include "query/plan.h"

#include <stdio.h>

#include "base/span.h"
#include "measure/threshold.h"
#include "platform/path.h"

#define OR_MISSING ":or-missing"

/* Those of R, PostgreSQL and MySQL, spreadsheets, pandas and Python. */
static const char *const usual_missing[] = {
    "NA",   "\\N", "NULL", "null",   "(null)",  "N/A",   "n/a",    "#N/A",  "NaN",    "nan",
    "<NA>", "NaT", "None", "#NULL!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#DIV/0!"};

const char *plan_index_path(const struct query_plan *plan)
{
    return value_of(&plan->arguments, ASKED(plan, SEARCH)   ? OPTION_INDEX
                                      : ASKED(plan, ADD)    ? OPTION_ADD_TO_INDEX
                                      : ASKED(plan, REMOVE) ? OPTION_REMOVE_FROM_INDEX
                                                            : OPTION_SAVE_INDEX);
}

/* ---- Which options go together ---- */

static u32 gather_asks(const struct arguments *arguments, u32 tables)
{
    u32 asks = tables == 2 ? SSJOIN_ASKS_RIGHT : 0;
    for (enum option_id option = 0; option < OPTION_END; option++)
        asks |= given(arguments, option) ? option_table[option].asks : 0;
    if (asks & SSJOIN_ASKS_UNMATCHED ||
        (asks & SSJOIN_ASKS_DEDUP && !given(arguments, OPTION_DROPPED)))
        asks |= SSJOIN_ASKS_OWN_ROWS;
    if (asks & (SSJOIN_ASKS_SAVE | SSJOIN_ASKS_ADD | SSJOIN_ASKS_REMOVE))
        asks |= SSJOIN_ASKS_CHANGE | (asks & SSJOIN_ASKS_DEDUP ? 0 : SSJOIN_ASKS_NO_JOIN);
    return asks;
}

/* The first option that asks for any of these. */
static enum option_id asker(u32 asks)
{
    enum option_id option = 0;
    while (!(option_table[option].asks & asks))
        option++;
    return option;
}

static bool refuse(const struct query_plan *plan, enum option_id option, u32 cause,
                   ssjoin_error *error)
{
    const struct arguments *arguments = &plan->arguments;
    error_misuse(error, "%s ", SPELLED(arguments, option));
    if (cause == SSJOIN_ASKS_RIGHT)
        return error_append(error, "takes one input, not two");
    if (cause == SSJOIN_ASKS_NO_JOIN)
        return error_append(error, "is for a search, not for this change to an index");
    if (cause == SSJOIN_ASKS_OWN_ROWS && ASKED(plan, DEDUP))
        return error_append(error, "cannot go with %s, except to shape the table of %s",
                            SPELLED(arguments, OPTION_DEDUP), SPELLED(arguments, OPTION_DROPPED));
    if (cause == SSJOIN_ASKS_OWN_ROWS)
        cause = SSJOIN_ASKS_UNMATCHED;
    error_append(error, "cannot go with %s", SPELLED(arguments, asker(cause)));
    return cause == SSJOIN_ASKS_LINK && option >= OPTION_MEASURE && option <= OPTION_FOLD &&
           error_append(error, ", which chooses its own measure, tokens and folding");
}

static bool check_row(const struct query_plan *plan, enum option_id option, ssjoin_error *error)
{
    const struct arguments *arguments = &plan->arguments;
    const ssjoin_option *row = &option_table[option];
    u32 conflicts = row->refuses & plan->request.asks;
    if (option == OPTION_SHOW && plan_stores(plan)) /* an index keeps those columns */
        conflicts &= ~SSJOIN_ASKS_OWN_ROWS;
    if (row->is_remembered && ASKED(plan, SAVE))
        conflicts &= ~SSJOIN_ASKS_NO_JOIN;
    if (conflicts)
        return refuse(plan, option, conflicts & (0 - conflicts), error);
    if (!row->needs || row->needs & plan->request.asks)
        return true;
    return error_misuse(error, "%s needs %s", SPELLED(arguments, option),
                        row->needs & SSJOIN_ASKS_RIGHT ? "two inputs"
                                                       : SPELLED(arguments, asker(row->needs)));
}

/* Fails unless `option`, if it is given, is given as often as `other`. */
static bool check_pairing(const struct arguments *arguments, enum option_id option,
                          enum option_id other, ssjoin_error *error)
{
    return !given(arguments, option) || arguments->of[option].count == arguments->of[other].count ||
           error_misuse(error, "give one %s for each %s", SPELLED(arguments, option),
                        SPELLED(arguments, other));
}

static bool is_one_file(const char *a, const char *b)
{
    char real[2][PATH_SIZE];
    return strcmp(a, b) == 0 ||
           (path_resolve(a, real[0]) && path_resolve(b, real[1]) && strcmp(real[0], real[1]) == 0);
}

/* What the table's rows cannot say. */
static bool check_combinations(const struct query_plan *plan, ssjoin_error *error)
{
    const struct arguments *a = &plan->arguments;
    if (ASKED(plan, HISTOGRAM) && ASKED(plan, ONE_TO_ONE) && !ASKED(plan, LINK))
        return refuse(plan, OPTION_HISTOGRAM, SSJOIN_ASKS_ONE_TO_ONE, error) ||
               error_append(error, ", except with %s", SPELLED(a, OPTION_LINK));
    if (ASKED(plan, HISTOGRAM) && a->of[OPTION_TOP].number > 1)
        return error_misuse(error, "%s shows each record's best score, so it needs %s 1",
                            SPELLED(a, OPTION_HISTOGRAM), SPELLED(a, OPTION_TOP));
    if (plan->options.threshold && threshold_is_zero(plan->options.threshold) &&
        !ASKED(plan, TOP) && !ASKED(plan, LINK))
        return error_misuse(
            error,
            "the threshold must be above 0, or nearly every pair would match; for each "
            "record's best matches with no threshold, use %s K or %s",
            SPELLED(a, OPTION_TOP), SPELLED(a, OPTION_LINK));
    if (given(a, OPTION_BLOCK_ANY) && !given(a, OPTION_BLOCK) && !ASKED(plan, SEARCH))
        return error_misuse(error, "%s needs %s for each key", SPELLED(a, OPTION_BLOCK_ANY),
                            SPELLED(a, OPTION_BLOCK));
    if (ASKED(plan, ADD) && ASKED(plan, SEARCH) != ASKED(plan, DEDUP))
        return error_misuse(error, "%s adds every row, or with both %s and %s, those that are new",
                            SPELLED(a, OPTION_ADD_TO_INDEX), SPELLED(a, OPTION_INDEX),
                            SPELLED(a, OPTION_DEDUP));
    if (given(a, OPTION_REPLAY) && !ASKED(plan, DEDUP))
        return error_misuse(error, "%s needs %s", SPELLED(a, OPTION_REPLAY),
                            SPELLED(a, OPTION_DEDUP));
    enum option_id other = given(a, OPTION_DROPPED) ? OPTION_DROPPED : OPTION_REPORT;
    if (given(a, OPTION_REPLAY) && given(a, other))
        return error_misuse(error, "%s gives only the rows that were kept, so leave %s out",
                            SPELLED(a, OPTION_REPLAY), SPELLED(a, other));
    if (ASKED(plan, ADD) && !is_one_file(value_of(a, OPTION_ADD_TO_INDEX), plan_index_path(plan)))
        return error_misuse(error, "%s and %s must name the same file", SPELLED(a, OPTION_INDEX),
                            SPELLED(a, OPTION_ADD_TO_INDEX));
    for (enum option_id option = 0; given(a, OPTION_FORMAT) && option < OPTION_END; option++) {
        ssjoin_option_type type = option_table[option].type;
        if (given(a, option) && strcmp(value_of(a, OPTION_FORMAT), "lines") == 0 &&
            (type == SSJOIN_OPTION_COLUMN || type == SSJOIN_OPTION_RULE ||
             option == OPTION_DELIMITER))
            return error_misuse(error, "%s is for tables, not for %s lines", SPELLED(a, option),
                                SPELLED(a, OPTION_FORMAT));
    }
    return check_pairing(a, OPTION_RIGHT_BLOCK, OPTION_BLOCK, error) &&
           check_pairing(a, OPTION_RIGHT_REQUIRE, OPTION_REQUIRE, error);
}

/* ---- Values with parts. They are read from the end, since a column's name may have colons. ----
 */

static bool take_suffix(struct span *text, const char *suffix)
{
    size_t size = strlen(suffix);
    bool found = text->size >= size && memcmp(text->bytes + text->size - size, suffix, size) == 0;
    text->size -= found ? size : 0;
    return found;
}

/* Its bytes are NULL if there is no colon. */
static struct span take_last_part(struct span *text)
{
    for (size_t at = text->size; at > 0; at--) {
        if (text->bytes[at - 1] == ':') {
            struct span part = {text->bytes + at, text->size - at};
            text->size = at - 1;
            return part;
        }
    }
    return (struct span){0};
}

static bool copy_part(char to[RULE_NAME_SIZE], struct span part)
{
    (void)snprintf(to, RULE_NAME_SIZE, "%.*s", (int)part.size, part.size ? part.bytes : "");
    return part.size > 0 && part.size < RULE_NAME_SIZE;
}

static bool read_rule(struct query_plan *plan, u32 number, ssjoin_error *error)
{
    static const char *const names[] = {"jaccard", "cosine",       "dice", "containment",
                                        "overlap", "levenshtein",  "osa",  "indel",
                                        "edits",   "jaro-winkler", NULL};
    static const ssjoin_measure measures[] = {
        SSJOIN_JACCARD,     SSJOIN_COSINE, SSJOIN_DICE,  SSJOIN_CONTAINMENT, SSJOIN_OVERLAP,
        SSJOIN_LEVENSHTEIN, SSJOIN_OSA,    SSJOIN_INDEL, SSJOIN_EDITS,       SSJOIN_JARO_WINKLER};
    const struct arguments *arguments = &plan->arguments;
    const char *value = arguments->of[OPTION_REQUIRE].items[number];
    struct column_rule *rule = &plan->rules[number];
    struct span rest = span_of(value);
    plan->options.may_be_missing |= (u64)take_suffix(&rest, OR_MISSING) << number;
    bool has_threshold = copy_part(rule->threshold, take_last_part(&rest));
    struct span measure = take_last_part(&rest);
    if (!has_threshold || !measure.bytes || !copy_part(rule->column, rest))
        return refuse_value(
            arguments, OPTION_REQUIRE, value,
            "COL:MEASURE:T, such as born:edits:1 or name:jaro-winkler:0.9" OR_MISSING, error);
    int place = find_choice(names, measure.bytes, measure.size);
    if (place < 0)
        return refuse_value(arguments, OPTION_REQUIRE, value, "", error) ||
               list_choices(names, error) || error_append(error, " as its measure");
    rule->measure = measures[place] == SSJOIN_JARO_WINKLER ? "jaro_winkler" : names[place];
    rule->right_column = given(arguments, OPTION_RIGHT_REQUIRE)
                             ? arguments->of[OPTION_RIGHT_REQUIRE].items[number]
                             : rule->column;
    plan->requirements[number] = (ssjoin_requirement){measures[place], rule->threshold, 0};
    return true;
}

static bool read_preference(struct query_plan *plan, u32 number, ssjoin_error *error)
{
    const char *value = plan->arguments.of[OPTION_PREFER].items[number];
    struct preference *preference = &plan->preferences[number];
    struct span rest = span_of(value);
    preference->is_fullest = span_is(rest, "fullest");
    preference->is_lowest = !take_suffix(&rest, ":highest") && take_suffix(&rest, ":lowest");
    return copy_part(preference->column, rest) ||
           refuse_value(&plan->arguments, OPTION_PREFER, value,
                        "COL, COL:highest, COL:lowest or fullest", error);
}

static bool read_each(struct query_plan *plan, enum option_id option, u32 most,
                      bool (*read)(struct query_plan *, u32, ssjoin_error *), ssjoin_error *error)
{
    if (plan->arguments.of[option].count > most)
        return error_misuse(error, "%s can be given %u times", SPELLED(&plan->arguments, option),
                            most);
    for (u32 i = 0; i < plan->arguments.of[option].count; i++)
        if (!read(plan, i, error))
            return false;
    return true;
}

static bool read_shard(struct query_plan *plan, ssjoin_error *error)
{
    const char *value = value_of(&plan->arguments, OPTION_SHARD);
    const char *at = value;
    u64 share = 1;
    u64 shares = 0;
    if (value && (!take_number(&at, UINT32_MAX, &share) || *at++ != '/' ||
                  !take_number(&at, UINT32_MAX, &shares) || *at || share == 0 || share > shares))
        return refuse_value(&plan->arguments, OPTION_SHARD, value,
                            "I/N with I from 1 to N, such as 2/7", error);
    plan->options.shard = (u32)share - 1;
    plan->options.shards = (u32)shares;
    return true;
}

/* So it can replace no table and no index. */
static bool check_report(const struct arguments *arguments, ssjoin_error *error)
{
    const char *path = value_of(arguments, OPTION_REPORT);
    struct span name = span_of(path ? path : "");
    return !path || take_suffix(&name, ".html") || take_suffix(&name, ".htm") ||
           refuse_value(arguments, OPTION_REPORT, path, "a name that ends in .html", error);
}

/* ---- The join ---- */

static ssjoin_answer choose_answer(const struct query_plan *plan)
{
    if (ASKED(plan, TOP))
        return SSJOIN_ANSWER_TOP;
    if (ASKED(plan, ONE_TO_ONE))
        return SSJOIN_ANSWER_ONE_TO_ONE;
    if (plan_selects(plan))
        return ASKED(plan, UNMATCHED) || ASKED(plan, SEARCH) ? SSJOIN_ANSWER_UNMATCHED
                                                             : SSJOIN_ANSWER_DEDUP;
    if (ASKED(plan, CLUSTERS))
        return SSJOIN_ANSWER_CLUSTERS;
    if (ASKED(plan, HISTOGRAM) && !ASKED(plan, LINK))
        return SSJOIN_ANSWER_HISTOGRAM;
    return ASKED(plan, SETS) ? SSJOIN_ANSWER_SETS : SSJOIN_ANSWER_PAIRS;
}

static u64 choose_flags(const struct query_plan *plan, ssjoin_answer answer)
{
    const struct arguments *arguments = &plan->arguments;
    bool lists_dropped =
        given(arguments, OPTION_DROPPED) || (ASKED(plan, DEDUP) && given(arguments, OPTION_REPORT));
    return (given(arguments, OPTION_STATS) ? 0 : SSJOIN_MAY_SKIP) |
           (ASKED(plan, ALL_LEFT) ? SSJOIN_ALL_LEFT : 0) |
           (ASKED(plan, HISTOGRAM) && answer != SSJOIN_ANSWER_HISTOGRAM ? SSJOIN_BANDS : 0) |
           (ASKED(plan, LINK) ? SSJOIN_LINK : 0) |
           (given(arguments, OPTION_MAX_EDITS) ? SSJOIN_LIMIT_EDITS : 0) |
           (given(arguments, OPTION_BLOCK_ANY) ? SSJOIN_ANY_KEY : 0) |
           (ASKED(plan, DEDUP) && ASKED(plan, SEARCH) ? SSJOIN_DEDUP_LEFT : 0) |
           (lists_dropped ? SSJOIN_DROPPED : 0);
}

/* The choices of measure, tokens and keep are in the order of their values in ssjoin.h. */
static void choose_options(struct query_plan *plan)
{
    const struct arguments *arguments = &plan->arguments;
    const struct argument *of = arguments->of;
    ssjoin_options *o = &plan->options;
    plan->tokenization = (ssjoin_options){
        sizeof *o,
        .tokens = (ssjoin_tokens)of[OPTION_TOKENS].number,
        .qgram = (u32)of[OPTION_QGRAM].number,
        .shingle = (u32)of[OPTION_SHINGLE].number,
        .keep = (u32)of[OPTION_KEEP].number,
        .multiset = given(arguments, OPTION_MULTISET),
        .fold = given(arguments, OPTION_FOLD) ? SSJOIN_FOLD_NAMES : SSJOIN_FOLD_PLAIN};
    *o = plan_loads(plan) ? (ssjoin_options){.struct_size = sizeof *o} : plan->tokenization;
    o->threshold = value_of(arguments, OPTION_THRESHOLD);
    o->measure = given(arguments, OPTION_MAX_EDITS) && !given(arguments, OPTION_MEASURE)
                     ? SSJOIN_LEVENSHTEIN
                     : (ssjoin_measure)of[OPTION_MEASURE].number;
    o->max_edits = (u32)of[OPTION_MAX_EDITS].number;
    o->answer = choose_answer(plan);
    o->flags = choose_flags(plan, o->answer);
    o->top = (u32)of[OPTION_TOP].number;
    o->unsorted =
        given(arguments, OPTION_UNSORTED) && o->answer == SSJOIN_ANSWER_PAIRS && !ASKED(plan, LINK);
    o->max_memory = plan->request.max_memory;
    o->max_device_memory = of[OPTION_MAX_DEVICE_MEMORY].number;
    o->temp_dir = plan->request.temp_dir;
    o->requirements = plan->requirements;
    o->requirement_count = of[OPTION_REQUIRE].count;
    o->missing = given(arguments, OPTION_NA)
                     ? values_of(arguments, OPTION_NA)
                     : (ssjoin_names){usual_missing, COUNT_OF(usual_missing)};
    plan->preference_count = of[OPTION_PREFER].count;
}

bool plan_make(struct query_plan *plan, u32 tables, ssjoin_error *error)
{
    const struct arguments *arguments = &plan->arguments;
    plan->tables = tables;
    plan->request = (ssjoin_request){
        gather_asks(arguments, tables),
        {sizeof(ssjoin_context_options), arguments->devices, arguments->device_count,
         .all_devices = given(arguments, OPTION_DEVICE) && arguments->device_count == 0,
         .portable = given(arguments, OPTION_PORTABLE)},
        arguments->of[OPTION_MAX_MEMORY].number,
        value_of(arguments, OPTION_TEMP_DIR),
        NULL};
    plan->request.index_path = plan_index_path(plan);
    for (enum option_id option = 0; option < OPTION_END; option++)
        if (given(arguments, option) && !check_row(plan, option, error))
            return false;
    choose_options(plan);
    return check_combinations(plan, error) &&
           read_each(plan, OPTION_REQUIRE, SSJOIN_MAX_REQUIREMENTS, read_rule, error) &&
           read_each(plan, OPTION_PREFER, MAX_PREFERENCES, read_preference, error) &&
           read_shard(plan, error) && check_report(arguments, error) &&
           ssjoin_check_options(&plan->options, 1 + plan_has_right(plan), error) == SSJOIN_OK;
}
