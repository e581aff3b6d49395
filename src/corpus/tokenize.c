/* Gives each token an id, and a probe's tokens the reference's ids too; see
 * kernels/corpus/tokenize.cl, tags.cl and probe.cl. */
#include "corpus/steps.h"
#include "corpus/tokenizer.h"

#define FIRST_TABLE (1U << 17)
#define TABLE_GROWTH 8
#define MAX_PROBES 24
#define LONG_TOKEN_WEIGHT 256 /* leaves about one for each group in a launch */

/* A table starts small, since most inputs have few distinct tokens, and grows until they all fit.
 * At twice the slots it has room for anything, and a search never gives up. */
static struct table table_new(struct device *device, u64 size, u32 slots)
{
    u64 ample = power_of_two_up(2 * (u64)slots);
    size = min64(power_of_two_up(size), ample);
    if (size > FIRST_RANK)
        device_out_of_memory(device, "too many distinct tokens at once");
    return (struct table){words_zeroed(device, size), (u32)size - 1,
                          size < ample ? MAX_PROBES : NONE - 1};
}

static struct table first_table(struct device *device, u64 expected, u32 slots)
{
    u64 forced = device->overrides.table;
    return table_new(device, forced ? forced : max64(FIRST_TABLE, 2 * expected), slots);
}

/* Replaces a table that was full by a larger one, and returns whether it did. */
static bool table_grew(const struct builder *builder, struct table *table, u32 slots,
                       const u32 status[STATUS_WORDS])
{
    if (!status[STATUS_TABLE_FULL])
        return false;
    words_fill(builder->device, builder->status, STATUS_TABLE_FULL, STATUS_LONG_TOKENS + 1, 0);
    buffer_free(builder->device, &table->places);
    *table = table_new(builder->device, (table->mask + (u64)1) * TABLE_GROWTH, slots);
    return true;
}

/* The device found the record. This finds the word in it to quote. */
void report_bad_integer(const struct builder *builder, u32 status)
{
    if (status == 0)
        return;
    u32 record = record_at(builder->request->records, ~status);
    char what[BAD_INTEGER_SIZE];
    describe_bad_integer(record_text(builder->request->source, record), what);
    record_error(builder->request->source, record, &builder->device->error, what);
}

/* A first guess at the distinct tokens: the longer a token, the less it repeats. */
static u64 expected_tokens(struct grammar grammar, u32 slots)
{
    if (grammar.split == SPLIT_GRAMS)
        return grammar.length <= 3 ? 0 : slots >> (grammar.length < 8 ? 10 - grammar.length : 0);
    return grammar.length == 1 ? slots / 32 : slots;
}

/* Room for the long tokens: each byte is in no more of them than a shingle has words. */
static struct buffer *deferred_new(const struct builder *builder)
{
    struct grammar grammar = builder->request->tokenization.grammar;
    u64 most = (u64)builder->dictionary.spellings.size * grammar.length /
               (LONG_WALK_RECORDS * builder->device->tuning.long_record);
    return buffer_new(builder->device, grammar.split == SPLIT_GRAMS ? 0 : most + 1, sizeof(u64));
}

/* Finds the deferred tokens in `known`, if there are any, and reads the status. */
static void find_deferred(const struct builder *builder, struct buffer *deferred,
                          struct spellings known, struct buffer *slot_starts, struct buffer *ids,
                          u32 status[STATUS_WORDS])
{
    struct device *device = builder->device;
    const struct spellings *own = &builder->dictionary.spellings;
    read_status(builder, status);
    if (!status[STATUS_LONG_TOKENS] || status[STATUS_TABLE_FULL])
        return;
    FOR_RANGE(device, find_long_tokens, 0, (u64)status[STATUS_LONG_TOKENS] * device->tuning.group,
              LONG_TOKEN_WEIGHT, .deferred = deferred, .text = own->text, .size = own->size,
              .grammar = builder->request->tokenization.grammar, .known = known,
              .slot_starts = slot_starts, .records = builder->records, .ids = ids,
              .status = builder->status);
    words_fill(device, builder->status, STATUS_LONG_TOKENS, STATUS_LONG_TOKENS + 1, 0);
    read_status(builder, status);
}

static void look_up(struct builder *builder, struct buffer *deferred)
{
    const struct corpus_request *request = builder->request;
    struct spellings own = builder->dictionary.spellings;
    struct spellings reference = request->reference->dictionary.spellings;
    u32 status[STATUS_WORDS];
    builder->reference_ids = words_new(builder->device, own.table.mask + (u64)1);
    FOR_ITEMS(builder->device, look_up_tokens, own.table.mask + (u64)1, .own = own,
              .reference = reference, .grammar = request->tokenization.grammar,
              .ids = builder->reference_ids, .deferred = deferred, .status = builder->status);
    find_deferred(builder, deferred, reference, NULL, builder->reference_ids, status);
}

struct slots tokenize(struct builder *builder, bool keeps_text)
{
    struct device *device = builder->device;
    const struct corpus_request *request = builder->request;
    struct grammar grammar = request->tokenization.grammar;
    struct spellings *known = &builder->dictionary.spellings;
    struct slots slots;
    struct folded folded = fold(builder, &slots);
    struct buffer *deferred = deferred_new(builder);
    slots.tokens = padded_new(device, slots.count, 1);
    known->table = first_table(device, expected_tokens(grammar, slots.count), slots.count);
    FOR_ITEMS(device, find_longest, builder->records, .slot_starts = slots.starts,
              .status = builder->status);
    u32 status[STATUS_WORDS];
    do {
        FOR_RANGE(device, tokenize, 0, folded.segments, folded.weight, .known = *known,
                  .offsets = folded.offsets, .segments = folded.segments, .grammar = grammar,
                  .slots = slots, .deferred = deferred, .status = builder->status);
        find_deferred(builder, deferred, *known, slots.starts, slots.tokens, status);
    } while (table_grew(builder, &known->table, slots.count, status));
    report_bad_integer(builder, status[STATUS_BAD_INTEGER]);
    builder->longest = status[STATUS_LONGEST];
    if (request->reference)
        look_up(builder, deferred);
    BUFFERS_FREE(device, &folded.offsets, &deferred);
    if (!keeps_text)
        buffer_free(device, &known->text);
    return slots;
}

struct table *last_table(struct builder *builder)
{
    struct dictionary *dictionary = &builder->dictionary;
    return dictionary->repeats.table.places ? &dictionary->repeats.table
                                            : &dictionary->spellings.table;
}

void tag_tokens(struct builder *builder, struct slots *slots, struct buffer *tags)
{
    struct device *device = builder->device;
    const struct corpus_request *request = builder->request;
    struct taggings known = {first_table(device, last_table(builder)->mask / 2, slots->count),
                             slots->tokens, tags};
    slots->tokens = padded_new(device, slots->count, 1);
    u32 status[STATUS_WORDS];
    do {
        FOR_ITEMS(device, tag_tokens, slots->count, .known = known, .ids = slots->tokens,
                  .status = builder->status);
        read_status(builder, status);
    } while (table_grew(builder, &known.table, slots->count, status));
    if (request->reference) {
        struct buffer *ids = words_new(device, known.table.mask + (u64)1);
        FOR_ITEMS(device, look_up_tagged, known.table.mask + (u64)1, .own = known,
                  .token_ids = builder->reference_ids,
                  .reference = request->reference->dictionary.repeats, .ids = ids);
        buffer_free(device, &builder->reference_ids);
        builder->reference_ids = ids;
    }
    if (!request->is_reference)
        BUFFERS_FREE(device, &known.tokens, &known.tags, &last_table(builder)->places);
    builder->dictionary.repeats = known;
}

void dictionary_free(struct device *device, struct dictionary *dictionary)
{
    BUFFERS_FREE(device, &dictionary->spellings.table.places, &dictionary->spellings.text,
                 &dictionary->repeats.table.places, &dictionary->repeats.tokens,
                 &dictionary->repeats.tags, &dictionary->ranks);
}
