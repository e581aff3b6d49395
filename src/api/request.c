#include "api/request.h"

#include <stdlib.h>

#include "api/scoring.h"
#include "base/chunks.h"
#include "base/machine.h"
#include "base/temp_file.h"
#include "measure/threshold.h"
#include "platform/process.h"

#define ALL_FLAGS                                                                                  \
    (SSJOIN_MAY_SKIP | SSJOIN_ALL_LEFT | SSJOIN_BANDS | SSJOIN_LINK | SSJOIN_LIMIT_EDITS |         \
     SSJOIN_ANY_KEY | SSJOIN_DEDUP_LEFT | SSJOIN_DROPPED)
#define MIN_MEMORY MIB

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

static bool check_answer(const ssjoin_options *o, bool two_inputs, ssjoin_error *error)
{
    bool one_input = o->answer == SSJOIN_ANSWER_CLUSTERS || o->answer == SSJOIN_ANSWER_SIZES ||
                     o->answer == SSJOIN_ANSWER_SETS || o->answer == SSJOIN_ANSWER_DEDUP;
    bool adds_up = o->answer == SSJOIN_ANSWER_PAIRS || o->answer == SSJOIN_ANSWER_HISTOGRAM;
    if ((u32)o->answer > SSJOIN_ANSWER_DEDUP)
        return error_misuse(error, "unknown answer: %d", (int)o->answer);
    if (one_input && two_inputs)
        return error_misuse(error, "clusters, dedup, sizes and sets are of one input, not two");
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

static bool check_flags(const ssjoin_options *o, bool two_inputs, ssjoin_error *error)
{
    if (o->label_count && (!o->labels || !(o->flags & SSJOIN_LINK)))
        return error_misuse(error, "label_count needs labels, and a link");
    if (o->flags & SSJOIN_DEDUP_LEFT && (!two_inputs || o->answer != SSJOIN_ANSWER_UNMATCHED))
        return error_misuse(error, "only the unmatched of two inputs can be deduplicated");
    if (!deduplicates(o) && (o->order || o->flags & SSJOIN_DROPPED))
        return error_misuse(error, "an order and dropped records are only for a dedup");
    if (deduplicates(o) && o->measure == SSJOIN_COVERS)
        return error_misuse(error, "covers has a direction, so it cannot tell duplicates within "
                                   "one input; use containment");
    bool gives_best =
        o->flags & SSJOIN_LINK ? gives_pairs(o) : o->answer == SSJOIN_ANSWER_TOP && o->top == 1;
    if (o->flags & SSJOIN_BANDS && !gives_best)
        return error_misuse(error, "bands are of each record's best match, so they need a top of 1 "
                                   "or the pairs of a link");
    if (!(o->flags & SSJOIN_ALL_LEFT))
        return true;
    if (!gives_pairs(o) || o->flags & SSJOIN_BANDS)
        return error_misuse(error, "all-left needs rows of pairs: those of pairs, top, one-to-one "
                                   "or a link");
    return o->shards == 1 || error_misuse(error, "all-left cannot go with shards, since a record "
                                                 "may have its match in another shard");
}

/* The first option that is set to something that a link does not use, or NULL. */
static const char *contradicts_link(const ssjoin_options *o)
{
    const struct {
        bool is_set;
        const char *name;
    } scoring[] = {{o->measure != 0, "measure"},
                   {o->tokens != 0, "tokens"},
                   {o->qgram != 0, "qgram"},
                   {o->shingle != 0, "shingle"},
                   {o->keep != 0, "keep"},
                   {o->multiset, "multiset"},
                   {o->fold != 0, "fold"},
                   {(o->flags & SSJOIN_LIMIT_EDITS) != 0, "max-edits"},
                   {o->frequencies_size != 0, "frequencies"}};
    for (size_t i = 0; i < COUNT_OF(scoring); i++)
        if (scoring[i].is_set)
            return scoring[i].name;
    return NULL;
}

/* Checks a link's options, and puts its own choices in them. */
static bool read_link(ssjoin_options *o, ssjoin_error *error)
{
    if (!joins(o) || o->answer == SSJOIN_ANSWER_TOP || o->answer == SSJOIN_ANSWER_HISTOGRAM)
        return error_misuse(error, "a link's answer must be pairs, one-to-one, unmatched, clusters "
                                   "or a dedup");
    if (o->shards > 1)
        return error_misuse(error, "a link cannot go with shards, since it weighs each pair "
                                   "against all the others");
    if (contradicts_link(o))
        return error_misuse(error, "a link chooses its own scoring, so %s cannot be set",
                            contradicts_link(o));
    o->fold = SSJOIN_FOLD_NAMES; /* of its keys and requirements too */
    return true;
}

uint64_t ssjoin_default_max_memory(void)
{
    return max64(machine_memory() / 2, MIN_MEMORY);
}

bool read_options(struct question *question, const ssjoin_options *options, bool two_inputs,
                  ssjoin_error *error)
{
    *question = (struct question){0};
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
        o->temp_dir = system_temp_folder();
    if (!*o->temp_dir)
        o->temp_dir = "/tmp";
    if (o->flags & ~(u64)ALL_FLAGS)
        return error_misuse(error,
                            "flags has a bit that libssjoin " SSJOIN_VERSION " does not know");
    if (o->measure == SSJOIN_COVERS && !two_inputs && joins(o) && !is_link(question))
        return error_misuse(error, "covers needs two inputs: the long records, and then those to "
                                   "find in them; within one input, use containment");
    return (!is_link(question) || read_link(o, error)) && read_scoring(question, error) &&
           check_answer(o, two_inputs, error) && check_flags(o, two_inputs, error);
}

static bool is_bad_row(const ssjoin_column *column, u64 row)
{
    /* Offsets that fall wrap round to a huge length. */
    u64 length = column->offsets[row + 1] - column->offsets[row] - column->gap;
    return length > (column->bytes ? SSJOIN_MAX_RECORD_BYTES : 0);
}

static u64 count_bad_rows(void *context, struct chunk chunk)
{
    const ssjoin_column column = *(const ssjoin_column *)context;
    u64 bad = 0;
    for (u64 row = chunk.first; row < chunk.last; row++)
        bad += is_bad_row(&column, row);
    return bad;
}

static bool check_column(const struct source *source, u32 side, const ssjoin_column *column,
                         struct pool *pool, ssjoin_error *error)
{
    u64 count = source->inputs[side].count;
    if (count && !column->offsets)
        return error_misuse(error, "a column has no offsets");
    ssjoin_column copy = *column;
    u64 bad = chunks_once(pool, count, CHUNK_RECORDS, count_bad_rows, &copy);
    source_trim(source);
    if (!bad)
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

static bool check_columns(const struct source *source, u32 side, u32 values, struct pool *pool,
                          ssjoin_error *error)
{
    const ssjoin_input *input = &source->inputs[side];
    if (input->key_count && !input->keys)
        return error_misuse(error, "key_count is set but keys is NULL");
    if (input->field_count && !input->fields)
        return error_misuse(error, "field_count is set but fields is NULL");
    if (values && !input->values)
        return error_misuse(error, "the input needs values, but they are NULL");
    bool ok = check_column(source, side, &input->text, pool, error);
    for (u32 k = 0; ok && k < input->key_count; k++)
        ok = check_column(source, side, &input->keys[k], pool, error);
    for (u32 i = 0; ok && i < input->field_count; i++)
        ok = check_column(source, side, &input->fields[i], pool, error);
    for (u32 i = 0; ok && i < values; i++)
        ok = check_column(source, side, &input->values[i], pool, error);
    return ok;
}

bool read_inputs(struct source *source, const ssjoin_input *left, const ssjoin_input *right,
                 u32 values, struct pool *pool, ssjoin_error *error)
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
    return check_columns(source, 0, values, pool, error) &&
           (!right || check_columns(source, 1, values, pool, error));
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
    } else if (read_options(&question, options, options && options->measure == SSJOIN_COVERS,
                            &outcome)) {
        struct size_range range = partner_sizes(question.rule, (u32)size);
        *smallest = range.low;
        *largest = range.high;
    }
    return conclude(&outcome, error);
}
