#include "link/words.h"

#include "link/alignment.h"

#define LONGEST_WORD 64U
#define LONGEST_SEARCHED                                                                           \
    128U                  /* symbols of a value; in a longer one, chance finds a typo's word       \
                           */
#define LEAST_SEARCHED 3U /* symbols of a word */
#define SYMBOLS_PER_EDIT 4U
#define MOST_EDITS 2U
#define LEAST_WORD_COUNT 3U /* a rarer word may be a typo */
#define TYPO_RATIO 16U      /* and so may one that is this much rarer than its source */

void list_words(const struct link_records *records, const struct link_frequencies *frequencies,
                u32 record, struct word_list *list)
{
    const u8 *at = values_of(records, record);
    list->count = 0;
    list->figures = figures_of(records, record);
    for (u32 column = 0; column < records->columns.count; column++, at++) {
        list->values[column] = at;
        for (; *at != SYMBOL_END; at++) {
            struct listed_word word = {at, .column = (u8)column};
            u64 hash = 0;
            for (; *at > SYMBOL_EDGE; at++) {
                hash = add_symbol(hash, *at);
                word.has_digit |= *at < SYMBOL_A;
            }
            if (at == word.symbols || list->count == MAX_LISTED_WORDS)
                continue;
            hash = add_symbol(hash, SYMBOL_SPACE);
            word.length = (u8)min64((u64)(at - word.symbols), LONGEST_WORD);
            word.counter = counter_of(frequencies, hash);
            __builtin_prefetch(word.counter);
            list->hashes[list->count] = (u32)(hash >> 32);
            list->words[list->count++] = word;
        }
    }
}

static bool has_word(const struct word_list *list, u32 hash)
{
    u32 found = 0;
    for (u32 i = 0; i < list->count; i++)
        found |= list->hashes[i] == hash;
    return found;
}

/* As an initial or an abbreviation does. */
static bool begins_a_word(const struct listed_word *word, const struct word_list *list)
{
    for (const struct listed_word *other = list->words; other < list->words + list->count; other++)
        if (other->column == word->column && *other->symbols == *word->symbols &&
            other->length >= word->length &&
            memcmp(word->symbols, other->symbols, word->length) == 0)
            return true;
    return false;
}

/* The fewest edits between the word and any part of the value. */
static u32 search_edits(const struct listed_word *word, const u8 *value)
{
    u64 places[SYMBOLS];
    for (const u8 *at = value; *at != SYMBOL_END; at++)
        places[*at] = 0;
    for (u32 i = 0; i < word->length; i++)
        places[word->symbols[i]] = 0;
    for (u32 i = 0; i < word->length; i++)
        places[word->symbols[i]] |= (u64)1 << i;
    struct alignment alignment = start_alignment(word->length);
    u32 fewest = word->length;
    for (; *value != SYMBOL_END; value++)
        if (*value > SYMBOL_EDGE)
            fewest = (u32)min64(fewest, align_symbol(&alignment, places[*value], false));
    return fewest;
}

/* The edits after which the other record has the word, or NONE. One makes another number. */
static u32 edits_to_find(const struct listed_word *word, const struct word_list *other)
{
    if (other->figures[word->column].length > LONGEST_SEARCHED)
        return NONE;
    if (!word->has_digit && begins_a_word(word, other))
        return 0;
    u32 most = word->has_digit ? 0 : (u32)min64(word->length / SYMBOLS_PER_EDIT, MOST_EDITS);
    u32 edits =
        word->length < LEAST_SEARCHED ? NONE : search_edits(word, other->values[word->column]);
    return edits <= most ? edits : NONE;
}

static void add_word(struct lacking_words *lacking, const struct listed_word *word, double bits)
{
    lacking->bits += bits;
    lacking->columns |= 1U << word->column;
    lacking->has_number |= word->has_digit;
}

void find_lacking_words(const struct link_frequencies *frequencies, const double *weights,
                        const struct word_list lists[2], struct lacking_words lacking[2])
{
    /* Each record's commonest word that the other spells otherwise. */
    const struct listed_word *respelt[2] = {NULL, NULL};
    u64 counts[2] = {0, 0};
    double respelt_bits[2] = {0, 0};
    for (u32 side = 0; side < 2; side++) {
        const struct word_list *other = &lists[!side];
        lacking[side] = (struct lacking_words){.all = 1e-9};
        for (u32 i = 0; i < lists[side].count; i++) {
            const struct listed_word *word = &lists[side].words[i];
            if (weights[word->column] == 0 || *other->values[word->column] == SYMBOL_END)
                continue;
            double bits = weights[word->column] * token_bits(frequencies, *word->counter);
            u32 edits = has_word(other, lists[side].hashes[i]) ? 0 : edits_to_find(word, other);
            lacking[side].all += bits;
            if (edits == NONE) {
                add_word(&lacking[side], word, bits);
            } else if (edits && *word->counter > counts[side]) {
                respelt[side] = word;
                counts[side] = *word->counter;
                respelt_bits[side] = bits;
            }
        }
    }
    /* Mark and Mary are both words in their own right. */
    u64 rarer = min64(counts[0], counts[1]);
    if (rarer >= LEAST_WORD_COUNT && rarer * TYPO_RATIO > max64(counts[0], counts[1]))
        for (u32 side = 0; side < 2; side++)
            add_word(&lacking[side], respelt[side], respelt_bits[side]);
}
