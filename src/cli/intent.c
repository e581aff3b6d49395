#include "intent.h"

#include "io/helper.h"

#include <string.h>

#define MIN_MEMORY (4 * MIB)
#define BIT(option) ((uint64_t)1 << OPTION_##option)

#define RIGHT_NAMES (BIT(RIGHT_COLUMN) | BIT(RIGHT_BLOCK) | BIT(RIGHT_REQUIRE) | BIT(RIGHT_ID))
#define RESULT_SHAPE (BIT(TEXT) | BIT(SHOW) | BIT(ORIGIN) | BIT(OUTPUT_FORMAT))
#define SCORING                                                                                    \
    (BIT(MEASURE) | BIT(MAX_EDITS) | BIT(TOKENS) | BIT(QGRAM) | BIT(SHINGLE) | BIT(MULTISET) |     \
     BIT(KEEP) | BIT(FOLD))
#define AFTER_CLUSTERS                                                                             \
    (BIT(DEDUP) | BIT(UNMATCHED) | BIT(HISTOGRAM) | BIT(EXPORT_SETS) | BIT(SHARD))
#define ANSWERS                                                                                    \
    (BIT(LINK) | BIT(TOP) | BIT(ONE_TO_ONE) | BIT(ALL_LEFT) | BIT(CLUSTERS) | BIT(UNMATCHED) |     \
     BIT(HISTOGRAM) | BIT(EXPORT_SETS) | BIT(COUNT) | BIT(SHARD))
#define INDEX_USES (BIT(INDEX) | BIT(SAVE_INDEX) | BIT(ADD_TO_INDEX))
#define NOT_BEST_MATCHES (BIT(CLUSTERS) | BIT(DEDUP) | BIT(EXPORT_SETS) | BIT(SHARD))

/* For each option, those that cannot go with it. */
static const uint64_t conflicts[OPTION_END] = {
    [OPTION_NO_QUOTES] = BIT(BACKSLASH_QUOTES),
    [OPTION_LINK] = BIT(TOP) | BIT(REQUIRE) | BIT(BLOCK_ANY) | NOT_BEST_MATCHES,
    [OPTION_TOP] = BIT(ONE_TO_ONE) | BIT(UNMATCHED) | NOT_BEST_MATCHES,
    [OPTION_ONE_TO_ONE] = NOT_BEST_MATCHES,
    [OPTION_ALL_LEFT] = BIT(CLUSTERS) | AFTER_CLUSTERS,
    [OPTION_CLUSTERS] = AFTER_CLUSTERS,
    [OPTION_DEDUP] = (AFTER_CLUSTERS & ~BIT(DEDUP)) | (RESULT_SHAPE & ~BIT(SHOW)),
    [OPTION_UNMATCHED] = (AFTER_CLUSTERS & ~BIT(UNMATCHED)) | RESULT_SHAPE,
    [OPTION_HISTOGRAM] = BIT(EXPORT_SETS) | BIT(COUNT) | BIT(SHOW) | BIT(ORIGIN),
    [OPTION_EXPORT_SETS] = BIT(BLOCK) | BIT(REQUIRE) | BIT(MAX_EDITS) | BIT(COUNT) | BIT(OUTPUT) |
                           BIT(SHARD) | RESULT_SHAPE,
    [OPTION_INDEX] = BIT(SAVE_INDEX) | BIT(CLUSTERS) | BIT(EXPORT_SETS) | BIT(RIGHT_ENCODING) |
                     (RIGHT_NAMES & ~BIT(RIGHT_REQUIRE)),
    [OPTION_SAVE_INDEX] = BIT(ADD_TO_INDEX) | ANSWERS,
    [OPTION_ADD_TO_INDEX] = ANSWERS,
    [OPTION_INDEX_INFO] = INDEX_USES | BIT(LIST_DEVICES) | BIT(SELF_TEST) | BIT(OUTPUT),
    [OPTION_LIST_DEVICES] = BIT(SELF_TEST) | BIT(OUTPUT),
    [OPTION_SELF_TEST] = BIT(OUTPUT),
};

static bool given(const struct values *from, enum option option)
{
    return argument(from->arguments, option) != NULL;
}

/* The first option of a set that is given, or OPTION_END. */
static enum option first_given(const struct values *from, uint64_t set)
{
    enum option option = 0;
    while (option < OPTION_END && !((set >> option & 1) && given(from, option)))
        option++;
    return option;
}

/* Fails if any option of the set is given. */
static bool refuse(const struct values *from, uint64_t set, const char *reason)
{
    enum option option = first_given(from, set);
    return option == OPTION_END ||
           error_misuse(from->error, "--%s %s", option_name(option), reason);
}

static bool check_conflicts(const struct values *from)
{
    for (enum option option = 0; option < OPTION_END; option++) {
        if (given(from, option) && !refuse(from, conflicts[option], "cannot go with --")) {
            error_append(from->error, "%s", option_name(option));
            return false;
        }
    }
    if (given(from, OPTION_LINK))
        return refuse(from, SCORING,
                      "cannot go with --link, which chooses its own measure, tokens and folding");
    return !given(from, OPTION_ONE_TO_ONE) ||
           refuse(from, BIT(HISTOGRAM), "cannot go with --one-to-one, except with --link");
}

static bool check_files(const struct values *from)
{
    const struct names *files = &from->arguments->files;
    if (files->count == 0)
        return error_misuse(from->error,
                            "no input; give a FILE, or - for standard input (see --help)");
    if (files->count == 1)
        return given(from, OPTION_INDEX) ||
               refuse(from, RIGHT_NAMES | BIT(RIGHT_ENCODING) | BIT(LINK), "needs two inputs");
    if (strcmp(files->items[0], "-") == 0 && strcmp(files->items[1], "-") == 0)
        return error_misuse(from->error, "standard input can be only one of the two inputs");
    return refuse(from, BIT(CLUSTERS) | BIT(DEDUP) | BIT(EXPORT_SETS) | INDEX_USES,
                  "takes one input, not two");
}

static bool read_matching(const struct values *from, ssjoin_options *join)
{
    unsigned measure = given(from, OPTION_MAX_EDITS) ? SSJOIN_LEVENSHTEIN : SSJOIN_JACCARD;
    unsigned tokens = SSJOIN_TOKENS_QGRAMS;
    unsigned fold = SSJOIN_FOLD_PLAIN;
    bool ok = value_choice(from, OPTION_MEASURE, measures, &measure) &&
              value_number(from, OPTION_MAX_EDITS, 0, UINT32_MAX, &join->max_edits) &&
              value_choice(from, OPTION_TOKENS, token_kinds, &tokens) &&
              value_number(from, OPTION_QGRAM, 1, SSJOIN_MAX_GRAM, &join->qgram) &&
              value_number(from, OPTION_SHINGLE, 1, SSJOIN_MAX_GRAM, &join->shingle) &&
              value_bits(from, OPTION_KEEP, keepable, &join->keep) &&
              value_choice(from, OPTION_FOLD, folds, &fold);
    join->threshold = argument(from->arguments, OPTION_THRESHOLD);
    join->measure = (ssjoin_measure)measure;
    join->tokens = (ssjoin_tokens)tokens;
    join->fold = (ssjoin_fold)fold;
    join->multiset = given(from, OPTION_MULTISET);
    return ok;
}

static ssjoin_answer choose_answer(const struct values *from)
{
    if (given(from, OPTION_TOP))
        return SSJOIN_ANSWER_TOP;
    if (given(from, OPTION_ONE_TO_ONE))
        return SSJOIN_ANSWER_ONE_TO_ONE;
    if (given(from, OPTION_UNMATCHED) || (given(from, OPTION_DEDUP) && given(from, OPTION_INDEX)))
        return SSJOIN_ANSWER_UNMATCHED;
    if (given(from, OPTION_DEDUP))
        return SSJOIN_ANSWER_DEDUP;
    if (given(from, OPTION_CLUSTERS))
        return SSJOIN_ANSWER_CLUSTERS;
    if (given(from, OPTION_HISTOGRAM) && !given(from, OPTION_LINK))
        return SSJOIN_ANSWER_HISTOGRAM;
    return given(from, OPTION_EXPORT_SETS) ? SSJOIN_ANSWER_SETS : SSJOIN_ANSWER_PAIRS;
}

static uint64_t choose_flags(const struct values *from, ssjoin_answer answer)
{
    bool bands = given(from, OPTION_HISTOGRAM) && answer != SSJOIN_ANSWER_HISTOGRAM;
    return (given(from, OPTION_STATS) ? 0 : SSJOIN_MAY_SKIP) |
           (given(from, OPTION_ALL_LEFT) ? SSJOIN_ALL_LEFT : 0) | (bands ? SSJOIN_BANDS : 0) |
           (given(from, OPTION_LINK) ? SSJOIN_LINK : 0) |
           (given(from, OPTION_MAX_EDITS) ? SSJOIN_LIMIT_EDITS : 0) |
           (given(from, OPTION_DEDUP) && given(from, OPTION_INDEX) ? SSJOIN_DEDUP_LEFT : 0) |
           (given(from, OPTION_BLOCK_ANY) ? SSJOIN_ANY_KEY : 0);
}

static bool check_parquet_output(const struct values *from, const char *path)
{
    enum option text_only = first_given(from, BIT(COUNT) | BIT(EXPORT_SETS) | BIT(OUTPUT_FORMAT));
    if (text_only != OPTION_END)
        return error_misuse(from->error, "cannot write %s: --%s writes text, not Parquet", path,
                            option_name(text_only));
    if (compression_of_path(path))
        return error_misuse(
            from->error,
            "cannot write %s: Parquet has its compression within; end the name in .parquet", path);
    return helper_exists() || error_misuse(from->error, "cannot write %s: " HELPER_ADVICE, path);
}

static bool check_output_name(const struct values *from, const char *path)
{
    if (path && format_of_path(path) == FORMAT_PARQUET)
        return check_parquet_output(from, path);
    const char *extension = path ? format_not_written(path) : NULL;
    return !extension ||
           error_misuse(from->error,
                        "cannot write %s: the output is text, not a %s file; name it .csv, .tsv or "
                        ".jsonl, with .gz, .zst or .xz to compress it",
                        path, extension);
}

static bool read_answer(const struct values *from, struct intent *intent)
{
    ssjoin_options *join = &intent->join;
    join->answer = choose_answer(from);
    join->flags = choose_flags(from, join->answer);
    join->unsorted = given(from, OPTION_UNSORTED) && join->answer == SSJOIN_ANSWER_PAIRS &&
                     !intent_links(intent);
    intent->dedup = given(from, OPTION_DEDUP);
    intent->unmatched = given(from, OPTION_UNMATCHED);
    intent->histogram = given(from, OPTION_HISTOGRAM);
    intent->count = given(from, OPTION_COUNT);
    intent->force = given(from, OPTION_FORCE);
    intent->text = given(from, OPTION_TEXT);
    intent->origin = given(from, OPTION_ORIGIN);
    intent->stats = given(from, OPTION_STATS);
    intent->output_path = argument(
        from->arguments, join->answer == SSJOIN_ANSWER_SETS ? OPTION_EXPORT_SETS : OPTION_OUTPUT);
    unsigned format = intent->output_path ? format_of_path(intent->output_path) : FORMAT_UNKNOWN;
    bool ok = check_output_name(from, intent->output_path) &&
              value_choice(from, OPTION_OUTPUT_FORMAT, formats + 1, &format) &&
              value_number(from, OPTION_TOP, 1, UINT32_MAX, &join->top) &&
              value_shard(from, join) &&
              value_size(from, OPTION_MAX_MEMORY, MIN_MEMORY, &join->max_memory) &&
              value_size(from, OPTION_MAX_DEVICE_MEMORY, 1, &join->max_device_memory);
    intent->output_format = (enum file_format)format;
    return ok && (join->top <= 1 || refuse(from, BIT(HISTOGRAM),
                                           "shows each record's best score, so it needs --top 1"));
}

static bool read_left(const struct values *from, struct intent *intent)
{
    const struct arguments *arguments = from->arguments;
    struct input_spec *left = &intent->inputs[0];
    *left = (struct input_spec){.path = arguments->files.items[0],
                                .encoding = argument(arguments, OPTION_ENCODING),
                                .no_header = given(from, OPTION_NO_HEADER),
                                .no_quotes = given(from, OPTION_NO_QUOTES),
                                .backslash_quotes = given(from, OPTION_BACKSLASH_QUOTES),
                                .needs_columns =
                                    (intent->dedup || intent->unmatched || intent->stores) &&
                                    !given(from, OPTION_ALLOW_MISSING_COLUMNS),
                                .side = intent->input_count == 2 ? INPUT_LEFT : INPUT_ONLY,
                                .na = arguments->values[OPTION_NA],
                                .columns = arguments->values[OPTION_COLUMN],
                                .blocks = arguments->values[OPTION_BLOCK],
                                .shows = arguments->values[OPTION_SHOW],
                                .id = argument(arguments, OPTION_ID),
                                .shows_optional = intent_has_right(intent),
                                .keep_rows = intent_copies_rows(intent)};
    unsigned format = FORMAT_UNKNOWN;
    if (!value_choice(from, OPTION_FORMAT, formats, &format) ||
        !value_delimiter(from, &left->delimiter))
        return false;
    left->format = (enum file_format)format;
    return format != FORMAT_LINES || refuse(from,
                                            BIT(COLUMN) | BIT(BLOCK) | BIT(REQUIRE) | BIT(ID) |
                                                BIT(SHOW) | BIT(DELIMITER) | RIGHT_NAMES,
                                            "is for tables, not for --format lines");
}

static bool read_right(const struct values *from, struct intent *intent)
{
    const struct arguments *arguments = from->arguments;
    struct input_spec *left = &intent->inputs[0];
    struct input_spec *right = &intent->inputs[1];
    *right = *left;
    right->path = arguments->files.items[1];
    right->keep_rows = false;
    right->side = INPUT_RIGHT;
    if (given(from, OPTION_RIGHT_ENCODING))
        right->encoding = argument(arguments, OPTION_RIGHT_ENCODING);
    if (given(from, OPTION_RIGHT_COLUMN))
        right->columns = arguments->values[OPTION_RIGHT_COLUMN];
    if (given(from, OPTION_RIGHT_BLOCK))
        right->blocks = arguments->values[OPTION_RIGHT_BLOCK];
    if (given(from, OPTION_RIGHT_ID))
        right->id = argument(arguments, OPTION_RIGHT_ID);
    bool is_open = !left->format && left->blocks.count == 0 && !given(from, OPTION_REQUIRE);
    left->may_be_lines =
        is_open && !(given(from, OPTION_COLUMN) && given(from, OPTION_RIGHT_COLUMN));
    right->may_be_lines = is_open && first_given(from, RIGHT_NAMES) == OPTION_END;
    return right->blocks.count == left->blocks.count ||
           error_misuse(from->error, "give one --right-block for each --block");
}

/* Their columns are read after the keys. */
static bool read_requirements(const struct values *from, struct intent *intent)
{
    size_t count = from->arguments->values[OPTION_REQUIRE].count;
    const struct names *right = &from->arguments->values[OPTION_RIGHT_REQUIRE];
    if (given(from, OPTION_BLOCK_ANY) && !given(from, OPTION_BLOCK) && !intent->searches)
        return error_misuse(from->error, "--block-any needs --block for each key");
    if (right->count && right->count != count)
        return error_misuse(from->error, "give one --right-require for each --require");
    if (count > SSJOIN_MAX_REQUIREMENTS || intent->inputs[0].blocks.count + count > INPUT_MAX_NAMES)
        return error_misuse(from->error,
                            "--require can be given %u times, and %d together with --block",
                            SSJOIN_MAX_REQUIREMENTS, INPUT_MAX_NAMES);
    for (size_t i = 0; i < count; i++) {
        if (!value_requirement(from, i, &intent->required[i], &intent->requirements[i]))
            return false;
        struct required *required = &intent->required[i];
        required->right_column = right->count ? right->items[i] : required->column;
        for (uint32_t side = 0; side < intent->input_count; side++) {
            struct input_spec *spec = &intent->inputs[side];
            spec->blocks.items[spec->blocks.count++] =
                side ? required->right_column : required->column;
            spec->required++;
        }
    }
    intent->join.requirements = intent->requirements;
    intent->join.requirement_count = (uint32_t)count;
    return true;
}

static bool check_storing(const struct values *from, const struct intent *intent)
{
    const char *added = argument(from->arguments, OPTION_ADD_TO_INDEX);
    if (!intent->stores)
        return !intent->dedup || refuse(from, BIT(SHOW), "cannot go with --dedup");
    if (added && intent->searches != intent->dedup)
        return error_misuse(from->error,
                            "--add-to-index adds every row, or with both --index and --dedup, "
                            "those that are new");
    if (added && strcmp(added, intent->index_path) != 0)
        return error_misuse(from->error, "--index and --add-to-index must name the same file");
    return intent->dedup ||
           refuse(from,
                  BIT(THRESHOLD) | BIT(MEASURE) | BIT(MAX_EDITS) | BIT(REQUIRE) | BIT(BLOCK_ANY) |
                      BIT(OUTPUT) | BIT(UNSORTED) | (RESULT_SHAPE & ~BIT(SHOW)),
                  "is for a search, and is not kept in an index");
}

/* An index that exists has the tokenization, so the options' is only compared with that. */
static bool read_index(const struct values *from, struct intent *intent)
{
    ssjoin_options *join = &intent->join;
    const char *added = argument(from->arguments, OPTION_ADD_TO_INDEX);
    const char *saved = argument(from->arguments, OPTION_SAVE_INDEX);
    intent->searches = given(from, OPTION_INDEX);
    intent->stores = added || saved;
    intent->loads = added || intent->searches;
    intent->index_path = intent->searches ? argument(from->arguments, OPTION_INDEX)
                         : added          ? added
                                          : saved;
    intent->names_tokens = given(from, OPTION_TOKENS);
    intent->tokenization = (ssjoin_options){.tokens = join->tokens,
                                            .qgram = join->qgram,
                                            .shingle = join->shingle,
                                            .keep = join->keep,
                                            .multiset = join->multiset,
                                            .fold = join->fold};
    if (intent->loads) {
        join->tokens = SSJOIN_TOKENS_QGRAMS;
        join->fold = SSJOIN_FOLD_PLAIN;
        join->qgram = join->shingle = join->keep = join->multiset = 0;
    }
    return check_storing(from, intent);
}

static enum action choose_action(const struct values *from)
{
    if (given(from, OPTION_HELP))
        return ACTION_HELP;
    if (given(from, OPTION_VERSION))
        return ACTION_VERSION;
    if (given(from, OPTION_LIST_DEVICES))
        return ACTION_LIST_DEVICES;
    if (given(from, OPTION_INDEX_INFO))
        return ACTION_INDEX_INFO;
    return given(from, OPTION_SELF_TEST) ? ACTION_SELF_TEST : ACTION_JOIN;
}

static bool read_join(const struct values *from, struct intent *intent)
{
    intent->input_count = (uint32_t)from->arguments->files.count;
    intent->join.struct_size = sizeof intent->join;
    if (!read_matching(from, &intent->join) || !read_answer(from, intent) || !check_files(from) ||
        !read_index(from, intent) || !read_left(from, intent) ||
        (intent->input_count == 2 && !read_right(from, intent)) || !read_requirements(from, intent))
        return false;
    return ssjoin_check_options(&intent->join, 1 + intent_has_right(intent), from->error) ==
           SSJOIN_OK;
}

bool intent_parse(struct intent *intent, ssjoin_error *error, int argc, char **argv)
{
    struct arguments arguments = {0};
    const struct values from = {&arguments, error};
    if (!arguments_split(&arguments, error, argc, argv))
        return false;
    intent->action = choose_action(&from);
    if (intent->action == ACTION_HELP || intent->action == ACTION_VERSION)
        return true;
    intent->quiet = given(&from, OPTION_QUIET);
    intent->context.struct_size = sizeof intent->context;
    intent->context.portable = given(&from, OPTION_PORTABLE);
    if (!check_conflicts(&from) || !value_devices(&from, intent->devices, &intent->context))
        return false;
    intent->index_path = argument(&arguments, OPTION_INDEX_INFO);
    return intent->action != ACTION_JOIN || read_join(&from, intent);
}
