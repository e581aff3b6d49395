#include "api/request.h"

#include "base/machine.h"
#include "join/threshold.h"
#include "unicode.h"
#include <stdatomic.h>
#include <stdlib.h>

#define CHECK_CHUNK (1U << 14) /* records */
#define KEEP_ALL (SSJOIN_KEEP_CASE | SSJOIN_KEEP_ACCENTS | SSJOIN_KEEP_PUNCTUATION)
#define MIN_MEMORY MIB

_Static_assert((int)SSJOIN_OVERLAP == MEASURE_OVERLAP && (int)SSJOIN_COSINE == MEASURE_COSINE,
               "the public measures are the kernels'");

#define REFUSE(job, ...) error_set(&(job)->error, SSJOIN_ERROR_ARGUMENT, __VA_ARGS__)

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

static bool read_grammar(struct job *job)
{
    const ssjoin_options *o = &job->options;
    u32 q = o->qgram ? o->qgram : 3;
    u32 words = o->shingle ? o->shingle : 1;
    bool folds = o->tokens == SSJOIN_TOKENS_QGRAMS || o->tokens == SSJOIN_TOKENS_WORDS;
    if (q > SSJOIN_MAX_GRAM || words > SSJOIN_MAX_GRAM)
        return REFUSE(job, "a q-gram or shingle can be at most %u long", SSJOIN_MAX_GRAM);
    if (words > 1 && o->tokens != SSJOIN_TOKENS_WORDS)
        return REFUSE(job, "shingles are made of words, so they need the tokens to be words");
    if (o->keep > KEEP_ALL)
        return REFUSE(job, "unknown bits in keep: %u", o->keep);
    if (o->keep && !folds)
        return REFUSE(job, "keep applies only to q-grams and words");
    switch (o->tokens) {
    case SSJOIN_TOKENS_QGRAMS:
        job->grammar = (struct grammar){o->keep, SPLIT_GRAMS, q, 1, 0};
        return true;
    case SSJOIN_TOKENS_WORDS:
        job->grammar = (struct grammar){o->keep, SPLIT_WORDS, words, 1, 0};
        return true;
    case SSJOIN_TOKENS_INTS:
        job->grammar = (struct grammar){FOLD_BLANKS, SPLIT_INTS, 1, 1, 0};
        return true;
    case SSJOIN_TOKENS_PG_TRGM:
        job->grammar = (struct grammar){FOLD_PG_TRGM, SPLIT_GRAMS, 3, 2, 0};
        return q == 3 || REFUSE(job, "pg_trgm has only trigrams, so q cannot be %u", q);
    case SSJOIN_TOKENS_PY_STRINGMATCHING:
        job->grammar = (struct grammar){FOLD_NOTHING, SPLIT_GRAMS, q, 0, q - 1};
        return true;
    }
    return REFUSE(job, "unknown kind of tokens: %d", (int)o->tokens);
}

static bool check_answer(struct job *job)
{
    const ssjoin_options *o = &job->options;
    bool one_input = o->answer == SSJOIN_ANSWER_CLUSTERS || o->answer == SSJOIN_ANSWER_SIZES ||
                     o->answer == SSJOIN_ANSWER_SETS;
    bool adds_up = o->answer == SSJOIN_ANSWER_PAIRS || o->answer == SSJOIN_ANSWER_HISTOGRAM;
    if ((u32)o->answer > SSJOIN_ANSWER_SETS)
        return REFUSE(job, "unknown answer: %d", (int)o->answer);
    if (one_input && job->two_inputs)
        return REFUSE(job, "clusters, sizes and sets are of one input, not two");
    if (o->answer == SSJOIN_ANSWER_TOP && o->top == 0)
        return REFUSE(job, "top must be at least 1");
    if (o->shard >= o->shards)
        return REFUSE(job, "there is no shard %u (from 0) of %u", o->shard, o->shards);
    if (o->shards > 1 && !adds_up)
        return REFUSE(job, "a shard gives only pairs, their count or their histogram, since other "
                           "answers depend on all the pairs");
    return true;
}

uint64_t ssjoin_default_max_memory(void)
{
    return max64(machine_memory() / 2, MIN_MEMORY);
}

bool read_options(struct job *job, const ssjoin_options *options, bool two_inputs)
{
    ssjoin_options *o = &job->options;
    job->two_inputs = two_inputs;
    if (!read_sized_struct(o, sizeof *o, END_OF(ssjoin_options, user), options, "ssjoin_options",
                           &job->error))
        return false;
    o->shards += o->shards == 0;
    if ((o->max_memory && o->max_memory < MIN_MEMORY) ||
        (o->max_device_memory && o->max_device_memory < MIN_MEMORY))
        return REFUSE(job, "a memory limit must be at least 1 MiB");
    if (o->max_memory == 0)
        o->max_memory = ssjoin_default_max_memory();
    if (!o->temp_dir)
        o->temp_dir = getenv("TMPDIR");
    if (!o->temp_dir || !*o->temp_dir)
        o->temp_dir = "/tmp";
    job->store = (struct store){.budget = o->max_memory / 2, .directory = o->temp_dir};
    if ((u32)o->measure > SSJOIN_OVERLAP)
        return REFUSE(job, "unknown measure: %d", (int)o->measure);
    return rule_from_threshold(o->threshold, o->measure, &job->rule, &job->error) &&
           read_grammar(job) && check_answer(job);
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

static bool check_column(struct job *job, u32 side, const ssjoin_column *column, struct pool *pool)
{
    struct column_check check = {column, job->inputs[side].count, false};
    if (check.count && !column->offsets)
        return REFUSE(job, "a column has no offsets");
    pool_run(pool, divide_up(check.count, CHECK_CHUNK), check_chunk, &check);
    job_trim(job);
    if (!atomic_load(&check.bad))
        return true;
    u32 row = 0;
    while (!is_bad_row(column, row))
        row++;
    if (!column->bytes)
        return REFUSE(job, "a column has no bytes");
    if (column->offsets[row + 1] < column->offsets[row] + column->gap)
        return REFUSE(job, "a column's offsets fall at record %u", row);
    return record_error(job, (side ? left_records(job) : 0) + row, &job->error,
                        "the record is longer than the limit of 64 MiB");
}

bool read_inputs(struct job *job, const ssjoin_input *left, const ssjoin_input *right,
                 struct pool *pool)
{
    ssjoin_input *inputs = job->inputs;
    if (!left)
        return REFUSE(job, "there is no input");
    for (u32 side = 0; side < 2; side++)
        if (!read_sized_struct(&inputs[side], sizeof *inputs, END_OF(ssjoin_input, user),
                               side ? right : left, "ssjoin_input", &job->error))
            return false;
    if (inputs[0].count > SSJOIN_MAX_RECORDS ||
        inputs[1].count > SSJOIN_MAX_RECORDS - inputs[0].count)
        return REFUSE(job, "a join can have at most %u records", SSJOIN_MAX_RECORDS);
    job->records = (u32)(inputs[0].count + inputs[1].count);
    if (right && inputs[0].key_count != inputs[1].key_count)
        return REFUSE(job, "the left input has %u block keys and the right %u", inputs[0].key_count,
                      inputs[1].key_count);
    for (u32 side = 0; side < 2; side++) {
        if (inputs[side].key_count && !inputs[side].keys)
            return REFUSE(job, "key_count is set but keys is NULL");
        for (u32 k = 0; k <= inputs[side].key_count; k++)
            if (!check_column(job, side, k ? &inputs[side].keys[k - 1] : &inputs[side].text, pool))
                return false;
    }
    return true;
}

ssjoin_status ssjoin_check_options(const ssjoin_options *options, uint32_t inputs,
                                   ssjoin_error *error)
{
    struct job job = {0};
    if (inputs == 1 || inputs == 2)
        read_options(&job, options, inputs == 2);
    else
        REFUSE(&job, "a join has one input or two, not %u", inputs);
    return conclude(&job.error, error);
}

ssjoin_status ssjoin_size_bounds(const ssjoin_options *options, uint64_t size, uint64_t *smallest,
                                 uint64_t *largest, ssjoin_error *error)
{
    struct job job = {0};
    if (!smallest || !largest || size > MAX_SET_SIZE) {
        REFUSE(&job, "ssjoin_size_bounds needs two results and a size up to %u", MAX_SET_SIZE);
    } else if (read_options(&job, options, false)) {
        struct size_range range = partner_sizes(job.rule, (u32)size);
        *smallest = range.low;
        *largest = range.high;
    }
    return conclude(&job.error, error);
}
