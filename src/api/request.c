#include "api/request.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/machine.h"
#include "base/pages.h"
#include "link/link.h"
#include "measure/threshold.h"

#define CHECK_CHUNK (1U << 15) /* records */
#define KEEP_ALL (SSJOIN_KEEP_CASE | SSJOIN_KEEP_ACCENTS | SSJOIN_KEEP_PUNCTUATION)
#define ALL_FLAGS (SSJOIN_MAY_SKIP | SSJOIN_ALL_LEFT | SSJOIN_BANDS | SSJOIN_LINK)
#define MIN_MEMORY MIB

_Static_assert((int)SSJOIN_TFIDF == MEASURE_TFIDF && (int)SSJOIN_COSINE == MEASURE_COSINE,
               "the public measures are the kernels'");

ssjoin_status conclude(const ssjoin_error *outcome, ssjoin_error *error)
{
    if (error && outcome->status != SSJOIN_OK)
        *error = *outcome;
    return outcome->status;
}

bool read_sized_struct(void *ours, size_t size, size_t least, const void *theirs, const char *name,
                       ssjoin_error *error)
{
    memset(ours, 0, size);
    if (!theirs)
        return true;
    size_t their_size = *(const size_t *)theirs;
    if (their_size < least || their_size > 4 * KIB)
        return error_set(error, SSJOIN_ERROR_ARGUMENT, "set struct_size to sizeof(%s)", name);
    for (size_t i = size; i < their_size; i++)
        if (((const u8 *)theirs)[i])
            return error_set(error, SSJOIN_ERROR_ARGUMENT,
                             "%s sets a field that libssjoin " SSJOIN_VERSION " does not have",
                             name);
    memcpy(ours, theirs, min64(size, their_size));
    return true;
}

static bool read_grammar(const ssjoin_options *o, struct grammar *grammar, ssjoin_error *error)
{
    u32 q = o->qgram ? o->qgram : 3;
    u32 words = o->shingle ? o->shingle : 1;
    bool folds = o->tokens == SSJOIN_TOKENS_QGRAMS || o->tokens == SSJOIN_TOKENS_WORDS;
    if (q > SSJOIN_MAX_GRAM || words > SSJOIN_MAX_GRAM)
        return error_misuse(error, "a q-gram or shingle can be at most %u long", SSJOIN_MAX_GRAM);
    if (words > 1 && o->tokens != SSJOIN_TOKENS_WORDS)
        return error_misuse(error,
                            "shingles are made of words, so they need the tokens to be words");
    if (o->keep > KEEP_ALL)
        return error_misuse(error, "unknown bits in keep: %u", o->keep);
    if (o->keep && !folds)
        return error_misuse(error, "keep applies only to q-grams and words");
    if ((u32)o->fold > SSJOIN_FOLD_NAMES)
        return error_misuse(error, "unknown fold: %d", (int)o->fold);
    if (o->fold && !folds)
        return error_misuse(error, "fold applies only to q-grams and words");
    switch (o->tokens) {
    case SSJOIN_TOKENS_QGRAMS:
        *grammar = (struct grammar){fold_variant(o), SPLIT_GRAMS, q, 1, 0};
        return true;
    case SSJOIN_TOKENS_WORDS:
        *grammar = (struct grammar){fold_variant(o), SPLIT_WORDS, words, 1, 0};
        return true;
    case SSJOIN_TOKENS_INTS:
        *grammar = (struct grammar){FOLD_BLANKS, SPLIT_INTS, 1, 1, 0};
        return true;
    case SSJOIN_TOKENS_PG_TRGM:
        *grammar = (struct grammar){FOLD_PG_TRGM, SPLIT_GRAMS, 3, 2, 0};
        return q == 3 || error_misuse(error, "pg_trgm has only trigrams, so q cannot be %u", q);
    case SSJOIN_TOKENS_PY_STRINGMATCHING:
        *grammar = (struct grammar){FOLD_NOTHING, SPLIT_GRAMS, q, 0, q - 1};
        return true;
    }
    return error_misuse(error, "unknown kind of tokens: %d", (int)o->tokens);
}

static bool check_answer(const ssjoin_options *o, bool two_inputs, ssjoin_error *error)
{
    bool one_input = o->answer == SSJOIN_ANSWER_CLUSTERS || o->answer == SSJOIN_ANSWER_SIZES ||
                     o->answer == SSJOIN_ANSWER_SETS;
    bool adds_up = o->answer == SSJOIN_ANSWER_PAIRS || o->answer == SSJOIN_ANSWER_HISTOGRAM;
    if ((u32)o->answer > SSJOIN_ANSWER_FREQUENCIES)
        return error_misuse(error, "unknown answer: %d", (int)o->answer);
    if (one_input && two_inputs)
        return error_misuse(error, "clusters, sizes and sets are of one input, not two");
    if (o->answer == SSJOIN_ANSWER_TOP && o->top == 0)
        return error_misuse(error, "top must be at least 1");
    if (o->shard >= o->shards)
        return error_misuse(error, "there is no shard %u (from 0) of %u", o->shard, o->shards);
    if (o->shards > 1 && !adds_up)
        return error_misuse(error,
                            "a shard gives only pairs, their count or their histogram, since other "
                            "answers depend on all the pairs");
    return true;
}

static bool check_flags(const ssjoin_options *o, ssjoin_error *error)
{
    bool gives_pairs = o->answer == SSJOIN_ANSWER_PAIRS || o->answer == SSJOIN_ANSWER_TOP ||
                       o->answer == SSJOIN_ANSWER_ONE_TO_ONE;
    bool gives_best =
        o->flags & SSJOIN_LINK ? gives_pairs : o->answer == SSJOIN_ANSWER_TOP && o->top == 1;
    if (o->flags & SSJOIN_BANDS && !gives_best)
        return error_misuse(error, "bands are of each record's best match, so they need a top of 1 "
                                   "or the pairs of a link");
    if (!(o->flags & SSJOIN_ALL_LEFT))
        return true;
    if (!gives_pairs || o->flags & SSJOIN_BANDS)
        return error_misuse(error, "all-left needs rows of pairs: those of pairs, top, one-to-one "
                                   "or a link");
    return o->shards == 1 || error_misuse(error, "all-left cannot go with shards, since a record "
                                                 "may have its match in another shard");
}

/* The first option that is set to something that a link does not use, or NULL. */
static const char *contradicts_link(const ssjoin_options *o)
{
    return o->measure            ? "measure"
           : o->tokens           ? "tokens"
           : o->qgram            ? "qgram"
           : o->shingle          ? "shingle"
           : o->keep             ? "keep"
           : o->multiset         ? "multiset"
           : o->fold             ? "fold"
           : o->frequencies_size ? "frequencies"
                                 : NULL;
}

/* Checks a link's options, and puts its own choices in them. */
static bool read_link(ssjoin_options *o, bool two_inputs, ssjoin_error *error)
{
    if (!two_inputs)
        return error_misuse(error, "a link needs two inputs");
    if (o->answer != SSJOIN_ANSWER_PAIRS && o->answer != SSJOIN_ANSWER_ONE_TO_ONE &&
        o->answer != SSJOIN_ANSWER_UNMATCHED)
        return error_misuse(error, "a link's answer must be pairs, one-to-one or unmatched");
    if (o->shards > 1)
        return error_misuse(error, "a link cannot go with shards, since it weighs each pair "
                                   "against all the others");
    if (contradicts_link(o))
        return error_misuse(error, "a link chooses its own scoring, so %s cannot be set",
                            contradicts_link(o));
    link_choose_scoring(o);
    return true;
}

static bool read_measure(struct question *question, ssjoin_error *error)
{
    const ssjoin_options *o = &question->options;
    if ((u32)o->measure > SSJOIN_TFIDF)
        return error_misuse(error, "unknown measure: %d", (int)o->measure);
    bool joins = o->answer != SSJOIN_ANSWER_SIZES && o->answer != SSJOIN_ANSWER_SETS;
    bool weighted = (o->measure == SSJOIN_TFIDF && joins) || o->answer == SSJOIN_ANSWER_FREQUENCIES;
    question->tokenization.weighted = weighted;
    question->tokenization.multiset = o->multiset || weighted;
    if (o->frequencies_size && !o->frequencies)
        return error_misuse(error, "frequencies_size is set but frequencies is NULL");
    question->has_frequencies = o->frequencies_size && o->answer != SSJOIN_ANSWER_FREQUENCIES;
    question->no_threshold = o->threshold ? threshold_is_zero(o->threshold) : is_link(question);
    if (!question->no_threshold)
        return rule_from_threshold(o->threshold, o->measure, &question->rule, error);
    question->rule = rule_above_zero(o->measure);
    return o->answer == SSJOIN_ANSWER_TOP || is_link(question) ||
           error_misuse(error,
                        "the threshold must be above 0, or nearly every pair would match; for each "
                        "record's best matches with no threshold, use --top K or --link");
}

uint64_t ssjoin_default_max_memory(void)
{
    return max64(machine_memory() / 2, MIN_MEMORY);
}

bool read_options(struct question *question, const ssjoin_options *options, bool two_inputs,
                  ssjoin_error *error)
{
    ssjoin_options *o = &question->options;
    if (!read_sized_struct(o, sizeof *o, END_OF(ssjoin_options, user), options, "ssjoin_options",
                           error))
        return false;
    o->shards += o->shards == 0;
    if ((o->max_memory && o->max_memory < MIN_MEMORY) ||
        (o->max_device_memory && o->max_device_memory < MIN_MEMORY))
        return error_misuse(error, "a memory limit must be at least 1 MiB");
    if (o->max_memory == 0)
        o->max_memory = ssjoin_default_max_memory();
    if (!o->temp_dir)
        o->temp_dir = temp_default_directory();
    if (!*o->temp_dir)
        o->temp_dir = "/tmp";
    if (o->flags & ~(u64)ALL_FLAGS)
        return error_misuse(error,
                            "flags has a bit that libssjoin " SSJOIN_VERSION " does not know");
    return (!is_link(question) || read_link(o, two_inputs, error)) &&
           read_measure(question, error) &&
           read_grammar(o, &question->tokenization.grammar, error) &&
           check_answer(o, two_inputs, error) && check_flags(o, error);
}

struct column_check {
    const ssjoin_column *column;
    u64 count;
    atomic_bool bad;
};

static bool is_bad_row(const ssjoin_column *column, u64 row)
{
    /* Offsets that fall wrap round to a huge length. */
    u64 length = column->offsets[row + 1] - column->offsets[row] - column->gap;
    return length > (column->bytes ? SSJOIN_MAX_RECORD_BYTES : 0);
}

static void check_chunk(void *context, size_t chunk)
{
    struct column_check *check = context;
    const ssjoin_column column = *check->column;
    bool bad = false;
    for (u64 row = chunk * CHECK_CHUNK; row < min64((chunk + 1) * CHECK_CHUNK, check->count); row++)
        bad |= is_bad_row(&column, row);
    if (bad)
        atomic_store(&check->bad, true);
}

static bool check_column(const struct source *source, u32 side, const ssjoin_column *column,
                         struct pool *pool, ssjoin_error *error)
{
    struct column_check check = {column, source->inputs[side].count, false};
    if (check.count && !column->offsets)
        return error_misuse(error, "a column has no offsets");
    pool_run(pool, divide_up(check.count, CHECK_CHUNK), check_chunk, &check);
    source_trim(source);
    if (!atomic_load(&check.bad))
        return true;
    u32 row = 0;
    while (!is_bad_row(column, row))
        row++;
    if (!column->bytes)
        return error_misuse(error, "a column has no bytes");
    if (column->offsets[row + 1] < column->offsets[row] + column->gap)
        return error_misuse(error, "a column's offsets fall at record %u", row);
    return record_error(source, (side ? left_records(source) : 0) + row, error,
                        "the record is longer than the limit of 64 MiB");
}

bool read_inputs(struct source *source, const ssjoin_input *left, const ssjoin_input *right,
                 struct pool *pool, ssjoin_error *error)
{
    source->two_inputs = right != NULL;
    ssjoin_input *inputs = source->inputs;
    if (!left)
        return error_misuse(error, "there is no input");
    for (u32 side = 0; side < 2; side++)
        if (!read_sized_struct(&inputs[side], sizeof *inputs, END_OF(ssjoin_input, user),
                               side ? right : left, "ssjoin_input", error))
            return false;
    if (inputs[0].count > SSJOIN_MAX_RECORDS ||
        inputs[1].count > SSJOIN_MAX_RECORDS - inputs[0].count)
        return error_misuse(error, "a join can have at most %u records", SSJOIN_MAX_RECORDS);
    source->records = (u32)(inputs[0].count + inputs[1].count);
    if (right && inputs[0].key_count != inputs[1].key_count)
        return error_misuse(error, "the left input has %u block keys and the right %u",
                            inputs[0].key_count, inputs[1].key_count);
    for (u32 side = 0; side < 2; side++) {
        if (inputs[side].key_count && !inputs[side].keys)
            return error_misuse(error, "key_count is set but keys is NULL");
        for (u32 k = 0; k <= inputs[side].key_count; k++)
            if (!check_column(source, side, k ? &inputs[side].keys[k - 1] : &inputs[side].text,
                              pool, error))
                return false;
    }
    return true;
}

ssjoin_status ssjoin_check_options(const ssjoin_options *options, uint32_t inputs,
                                   ssjoin_error *error)
{
    struct question question;
    ssjoin_error outcome = {0};
    if (inputs == 1 || inputs == 2)
        read_options(&question, options, inputs == 2, &outcome);
    else
        error_misuse(&outcome, "a join has one input or two, not %u", inputs);
    return conclude(&outcome, error);
}

ssjoin_status ssjoin_size_bounds(const ssjoin_options *options, uint64_t size, uint64_t *smallest,
                                 uint64_t *largest, ssjoin_error *error)
{
    struct question question;
    ssjoin_error outcome = {0};
    if (!smallest || !largest || size > MAX_SET_SIZE) {
        error_misuse(&outcome, "ssjoin_size_bounds needs two results and a size up to %u",
                     MAX_SET_SIZE);
    } else if (read_options(&question, options, false, &outcome)) {
        struct size_range range = partner_sizes(question.rule, (u32)size);
        *smallest = range.low;
        *largest = range.high;
    }
    return conclude(&outcome, error);
}
