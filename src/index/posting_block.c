#include "index/posting_block.h"

#include <math.h>
#include <stdlib.h>

void posting_block_free(struct posting_block *block)
{
    bag_free(&block->tokens);
    free(block->starts);
    free(block->records);
    free(block->norms);
    *block = (struct posting_block){0};
}

/* Appends the number of each of a record's postings' tokens to `list`, and then NONE. */
static bool list_tokens(struct posting_block *block, const struct bag *own, bool weighted,
                        struct record_list *list, ssjoin_error *error)
{
    for (u32 i = 0; i < own->count; i++) {
        u64 repeats = weighted ? own->tokens[i].count : 1;
        u32 number = bag_add(&block->tokens, bag_spelling(own, i), repeats);
        if (number == NONE || repeats >= NONE - 1 - list->count)
            return error_no_memory(error);
        while (repeats-- > 0)
            if (!record_list_add(list, number, error))
                return false;
    }
    return record_list_add(list, NONE, error);
}

static bool invert(struct posting_block *block, const struct record_list *list, ssjoin_error *error)
{
    u64 *starts = block->starts = calloc(block->tokens.count + (size_t)2, sizeof *starts);
    block->records = malloc((list->count + (size_t)1) * sizeof *block->records);
    if (!starts || !block->records)
        return error_no_memory(error);
    for (u32 i = 0; i < block->tokens.count; i++)
        starts[i + 2] = starts[i + 1] + block->tokens.tokens[i].count;
    for (u32 i = 0, record = 0; i < list->count; i++) {
        if (list->ids[i] == NONE)
            record++;
        else
            block->records[starts[list->ids[i] + 1]++] = (u16)record;
    }
    return true;
}

bool posting_block_build(struct posting_block *block, const struct version *version,
                         struct records records, struct tokenization tokenization,
                         struct work_lane *lane)
{
    struct tokenizer *tokenizer = lane->tokenizers;
    struct record_list list = {0};
    block->count = records.count;
    block->norms = malloc(records.count * sizeof *block->norms);
    if (!block->norms)
        return error_no_memory(lane->error);
    bool ok = true;
    for (u32 i = 0; ok && i < records.count; i++) {
        struct excerpt text;
        ok = version_string(version, 0, records.first + i, &text, lane->error) &&
             (tokenizer_split(tokenizer, tokenization.grammar, text, lane->error) ||
              blame(lane->error, 1, records.first + i)) &&
             list_tokens(block, &tokenizer->bag, tokenization.weighted, &list, lane->error);
        block->norms[i] = (float)tokenizer->bag.count;
    }
    ok = ok && invert(block, &list, lane->error);
    free(list.ids);
    return ok;
}

void posting_block_weigh(struct posting_block *block, const struct vocabulary *vocabulary,
                         double *sums)
{
    memset(sums, 0, block->count * sizeof *sums);
    for (u32 token = 0; token < block->tokens.count; token++) {
        struct excerpt text = bag_spelling(&block->tokens, token).text;
        double weight = weight_for(vocabulary_frequency(vocabulary, text), vocabulary->records);
        u32 before = NONE;
        u32 odd = 1;
        /* The first n odd numbers add up to the square of n. */
        for (u64 i = block->starts[token]; i < block->starts[token + 1]; i++) {
            odd = block->records[i] == before ? odd + 2 : 1;
            before = block->records[i];
            sums[before] += odd * weight * weight;
        }
    }
    for (u32 i = 0; i < block->count; i++)
        block->norms[i] = (float)sqrt(sums[i]);
}

void posting_block_add_up(const struct posting_block *block, const struct bag *query,
                          const double *gains, double *sums)
{
    memset(sums, 0, block->count * sizeof *sums);
    for (u32 i = 0; i < query->count; i++) {
        u32 token = bag_find(&block->tokens, bag_spelling(query, i));
        if (token == NONE)
            continue;
        const u16 *end = block->records + block->starts[token + 1];
        double gain = gains[i];
        for (const u16 *record = block->records + block->starts[token]; record < end; record++)
            sums[*record] += gain;
    }
}
