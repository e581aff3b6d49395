#include "support/texts.h"

#include <inttypes.h>

void strings_add(struct strings *strings, const char *bytes, size_t length)
{
    if (strings->count == power_of_two_down(strings->count) || strings->count == 0) {
        u64 *offsets = realloc(strings->offsets, (2 * (size_t)strings->count + 2) * sizeof(u64));
        if (!offsets)
            abort();
        strings->offsets = offsets;
        offsets[0] = 0;
    }
    text_add(&strings->text, bytes, length);
    text_add(&strings->text, "\n", 1);
    strings->offsets[++strings->count] = strings->text.length;
}

ssjoin_column strings_column(const struct strings *strings)
{
    return (ssjoin_column){strings->text.bytes, strings->offsets, 1};
}

struct texts texts_of(const char *const *records, u32 count)
{
    struct texts texts = {0};
    for (u32 i = 0; i < count; i++)
        strings_add(&texts.records, records[i], strlen(records[i]));
    return texts;
}

#define PICK(seed, array) (array)[random_below(seed, COUNT_OF(array))]

static void spell_word(struct text *out, u64 *seed, u32 word)
{
    /* Each row folds to one thing by default: ligatures, accents both ways, a dropped joiner. */
    static const char *const letters[][3] = {
        {"a", "A", "\u00E1"},
        {"e", "e\u0301", "E"},
        {"ss", "\u00DF", "SS"},
        {"fi", "\uFB01", "fi"},
        {"n", "n\u200D", "\u00D1"},
        {"\u0436", "\u0416", "\u0436"},
        {"7", "\uFF17", "\u0667"},
        {"\uD55C", "\u65E5\u672C\u8A9E", "\uD55C"},
        {"t", "t", "T"},
        {"o", "o", "o"},
        {"\U0001F3B2", "+", "\uFDFA"},
    };
    do {
        const char *letter = letters[word % COUNT_OF(letters)][random_below(seed, 20) / 9];
        text_add(out, letter, strlen(letter));
        word /= COUNT_OF(letters);
    } while (word);
}

static void spell(struct strings *records, u64 *seed, const u32 *words, u32 count, bool integers)
{
    static const char *const gaps[] = {" ",  " ",      " ",  " ", "  ",
                                       "\t", "\u00A0", ", ", "-", " \u0301 "};
    static const char *const signs[] = {"", "", "", "+", "00"};
    struct text line = {0};
    text_add(&line, "", 0);
    for (u32 i = 0; i <= count; i++) {
        const char *gap = gaps[random_below(seed, integers ? 7 : COUNT_OF(gaps))];
        if ((i > 0 && i < count) || random_below(seed, 8) == 0)
            text_add(&line, gap, strlen(gap));
        if (i < count && integers)
            text_format(&line, "%s%" PRIu64, PICK(seed, signs),
                        words[i] % 2 ? UINT64_MAX - ((u64)words[i] << 32) : words[i]);
        else if (i < count)
            spell_word(&line, seed, words[i]);
    }
    strings_add(records, line.bytes, line.length);
    free(line.bytes);
}

struct texts random_texts(u64 *seed, struct recipe recipe)
{
    static const char *const keys[] = {"x", " X.", "y", "x y", "x  \u00DD", "y", "", "--"};
    struct texts texts = {.key_count = recipe.key_count};
    u32 *words = allocate((size_t)recipe.count * recipe.max_words, sizeof(u32));
    u32 *lengths = allocate(recipe.count, sizeof(u32));
    for (u32 r = 0; r < recipe.count; r++) {
        u32 *mine = words + (size_t)r * recipe.max_words;
        u32 kind = r ? random_below(seed, 6) : 0;
        u32 model = random_below(seed, r);
        u32 longest = random_below(seed, 4) ? (recipe.max_words + 3) / 4 : recipe.max_words;
        lengths[r] = kind < 2 ? random_below(seed, longest + 1) : lengths[model];
        for (u32 i = 0; i < lengths[r]; i++) {
            bool fresh = kind < 2 || (kind > 3 && random_below(seed, 6) == 0);
            mine[i] = fresh ? random_below(seed, 1 + random_below(seed, recipe.vocabulary))
                            : words[(size_t)model * recipe.max_words + i];
        }
        lengths[r] -= kind == 5 ? random_below(seed, lengths[r] / 3 + 1) : 0;
        /* A copy of the first kind is spelled just as its model. */
        u64 spelling = kind == 2 ? model : r;
        spell(&texts.records, &spelling, mine, lengths[r], recipe.integers);
        for (u32 k = 0; k < recipe.key_count; k++) {
            const char *key = PICK(seed, keys);
            strings_add(&texts.keys[k], key, strlen(key));
        }
    }
    free(words);
    free(lengths);
    return texts;
}

ssjoin_input texts_input(struct texts *texts)
{
    for (u32 k = 0; k < texts->key_count; k++)
        texts->key_columns[k] = strings_column(&texts->keys[k]);
    for (size_t i = 0; i < COUNT_OF(texts->values); i++)
        texts->value_columns[i] = strings_column(&texts->values[i]);
    return (ssjoin_input){.struct_size = sizeof(ssjoin_input),
                          .count = texts->records.count,
                          .text = strings_column(&texts->records),
                          .keys = texts->key_columns,
                          .key_count = texts->key_count,
                          .values = texts->value_columns};
}

void texts_free(struct texts *texts)
{
    struct strings *all[] = {&texts->records, &texts->keys[0], &texts->keys[1], &texts->values[0],
                             &texts->values[1]};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        free(all[i]->text.bytes);
        free(all[i]->offsets);
    }
}
