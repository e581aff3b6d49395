#include "link/compare.h"

#include "link/alignment.h"

#define GRAIN 1024U
#define WORD_BITS 17       /* words that agree in these are taken for the same */
#define MAX_TOKENS 16384U  /* distinct ones of a record; any later ones are left out */
#define LONGEST_EDITED 32U /* symbols; trigrams serve longer values well enough */
#define BATCH 256U

struct token {
    u32 id;
    u32 columns; /* a bit for each that has it */
    float weight;
    float digit_weight; /* the same for a trigram around a digit, else 0 */
    u32 seen;           /* the last of `values` that had it */
};

struct word_token {
    u64 hash;
    u32 number;
};

struct probe {
    const struct link_records *records;
    const struct link_frequencies *frequencies;
    u32 record;
    u32 count;  /* of tokens, after the first, which stands for all that the probe lacks */
    u32 values; /* that have been compared with it */
    struct token tokens[MAX_TOKENS + 1];
    struct word_token words[MAX_TOKENS];
    u32 places[MAX_COLUMNS][SYMBOLS]; /* a bit for each place of a symbol in a short value */
    u16 token_numbers[TRIGRAMS + (1U << WORD_BITS)];
};

struct probe *probe_new(const struct link_records *records,
                        const struct link_frequencies *frequencies)
{
    struct probe *probe = link_array(records->task, 1, sizeof *probe);
    if (probe) {
        probe->records = records;
        probe->frequencies = frequencies;
    }
    return probe;
}

static u32 id_of(const struct tokens *t)
{
    u32 word = TRIGRAMS + (u32)(t->word >> (64 - WORD_BITS));
    return t->trigram ^ ((t->trigram ^ word) & -(u32)t->is_word);
}

static void read_tokens(struct probe *probe, u32 record)
{
    const struct link_frequencies *frequencies = probe->frequencies;
    for (u32 i = 1; i <= probe->count; i++)
        probe->token_numbers[probe->tokens[i].id] = 0;
    u32 count = 0;
    u32 words = 0;
    const u8 *at = values_of(probe->records, record);
    for (u32 column = 0; column < probe->records->columns.count; column++) {
        struct tokens t = tokens_of(at);
        while (next_token(&t)) {
            u32 id = id_of(&t);
            if (!probe->token_numbers[id] && count < MAX_TOKENS) {
                float weight = frequencies->weights[t.trigram];
                probe->token_numbers[id] = (u16)++count;
                probe->tokens[count] =
                    (struct token){id, 0, weight, weight * (float)is_around_digit(&t), 0};
                probe->words[words] = (struct word_token){t.word, count};
                words += t.is_word;
            }
            probe->tokens[probe->token_numbers[id]].columns |= 1U << column;
        }
        at = t.at + 1;
    }
    for (const struct word_token *word = probe->words; word < probe->words + words; word++)
        __builtin_prefetch(counter_of(frequencies, word->hash));
    for (const struct word_token *word = probe->words; word < probe->words + words; word++)
        probe->tokens[word->number].weight =
            token_weight(frequencies, *counter_of(frequencies, word->hash));
    probe->record = record;
    probe->count = count;
    probe->values = 0;
}

static void write_record_figures(struct probe *probe, u32 record)
{
    const struct link_frequencies *frequencies = probe->frequencies;
    struct figures *figures = figures_of(probe->records, record);
    u32 columns = probe->records->columns.count;
    const u32 *counters[MAX_COLUMNS];
    const u8 *at = values_of(probe->records, record);
    for (u32 column = 0; column < columns; column++, at++) {
        counters[column] = counter_of(frequencies, hash_value(at, column));
        __builtin_prefetch(counters[column]);
        u64 length = 0;
        for (; *at != SYMBOL_END; at++)
            length += *at > SYMBOL_EDGE;
        figures[column] = (struct figures){.length = (u16)min64(length, UINT16_MAX)};
    }
    read_tokens(probe, record);
    for (const struct token *token = probe->tokens + 1; token <= probe->tokens + probe->count;
         token++) {
        for (u32 bits = token->columns; bits; bits &= bits - 1)
            figures[__builtin_ctz(bits)].weight += token->weight;
    }
    for (u32 column = 0; column < columns; column++) {
        double share = greater(*counters[column], 1) / (frequencies->present[column] + 1);
        figures[column].rarity = (u16)greater(-RARITY_STEPS * log_2(share), 0);
    }
}

static void write_some_figures(void *context, struct link_range range)
{
    struct probe *probe = ((struct probe **)context)[range.lane];
    for (u32 record = range.first; record < range.last; record++)
        if (is_original(probe->records, record) || is_variant(probe->records, record))
            write_record_figures(probe, record);
}

bool write_figures(const struct link_records *records, struct probe **probes)
{
    return link_for(records->task, (struct link_loop){records->count, GRAIN, 0.05},
                    write_some_figures, probes);
}

void probe_set(struct probe *probe, u32 record)
{
    read_tokens(probe, record);
    const u8 *at = values_of(probe->records, record);
    for (u32 column = 0; column < probe->records->columns.count; column++, at++) {
        memset(probe->places[column], 0, sizeof probe->places[column]);
        for (u32 place = 1; *at != SYMBOL_END; at++) {
            probe->places[column][*at] |= place;
            place <<= *at > SYMBOL_EDGE;
        }
    }
}

static u32 count_edits(const u32 *places, u32 length, const u8 *other)
{
    struct alignment alignment = start_alignment(length);
    for (; *other != SYMBOL_EDGE; other++)
        if (*other != SYMBOL_SPACE)
            align_symbol(&alignment, places[*other], true);
    return alignment.edits;
}

/* Credits the tokens that were found in a column's value. `first` is the record's first value. */
static void credit(struct probe *probe, const u16 *found, u32 count, u32 first,
                   struct comparison *comparison)
{
    u32 value = probe->values;
    float shared = 0;
    float digits = 0;
    for (u32 i = 0; i < count; i++) {
        struct token *token = &probe->tokens[found[i]];
        if (token->seen == value)
            continue;
        shared += token->weight;
        for (u32 bits = token->seen < first ? token->columns : 0; bits; bits &= bits - 1)
            comparison->columns[__builtin_ctz(bits)].shared[0] += token->weight;
        digits += token->seen < first ? token->digit_weight : 0;
        token->seen = value;
    }
    comparison->columns[value - first].shared[1] += shared;
    comparison->shared_digits += digits;
}

/* Returns where the next value starts. */
static const u8 *share_tokens(struct probe *probe, const u8 *value, u32 first,
                              struct comparison *comparison)
{
    u16 found[BATCH];
    u32 count = 0;
    struct tokens t = tokens_of(value);
    probe->values++;
    while (next_token(&t)) {
        found[count] = probe->token_numbers[id_of(&t)];
        count += found[count] != 0;
        if (count == BATCH) {
            credit(probe, found, count, first, comparison);
            count = 0;
        }
    }
    credit(probe, found, count, first, comparison);
    return t.at + 1;
}

void probe_compare(struct probe *probe, u32 record, struct comparison *comparison)
{
    const struct link_records *records = probe->records;
    const struct figures *own = figures_of(records, probe->record);
    const struct figures *other = figures_of(records, record);
    u32 columns = records->columns.count;
    comparison->shared_digits = 0;
    for (u32 column = 0; column < columns; column++) {
        u8 length = (u8)min64(max64(own[column].length, other[column].length), LONGEST_EDITED + 1);
        comparison->columns[column] = (struct column_comparison){
            {own[column].weight, other[column].weight},
            .rarity =
                (float)((double)min64(own[column].rarity, other[column].rarity) / RARITY_STEPS),
            .edits = length,
            .length = length,
            .has_numbers = records->columns.numbers >> column & 1,
            .has_emails = records->columns.emails >> column & 1};
    }
    const u8 *at = values_of(records, record);
    u32 first = probe->values + 1;
    for (u32 column = 0; column < columns; column++) {
        struct column_comparison *c = &comparison->columns[column];
        const u8 *value = at;
        at = share_tokens(probe, at, first, comparison);
        /* Edits cannot add to values that share all or nothing. */
        bool share_some =
            c->shared[1] > 0 && (c->shared[1] < c->weights[1] || c->shared[0] < c->weights[0]);
        if (share_some && own[column].length && c->length <= LONGEST_EDITED)
            c->edits = (u8)count_edits(probe->places[column], own[column].length, value);
    }
}
