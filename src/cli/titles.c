#include "titles.h"

#include <stdlib.h>

#define VOCABULARY_BITS 17
#define MAX_WORDS 12
#define MAX_WORD 10
#define MAX_TITLE (MAX_WORDS * (MAX_WORD + 1))
#define COPY_EVERY 8
#define SYMBOLS 27 /* the space, and the small letters */

static u32 draw(u64 *state, u32 limit)
{
    return (u32)(mix64(++*state) % limit);
}

/* Early letters of each list are the commoner, as in English. */
static char draw_letter(u64 *state, bool vowel)
{
    const char *letters = vowel ? "eaoiuy" : "tnsrhldcmfpgwbvkxjqz";
    return letters[draw(state, 1 + draw(state, (u32)strlen(letters)))];
}

/* Each doubling of the ranks is as likely as the last, which is Zipf's law. */
static u32 add_word(char *title, u32 length, u64 *state)
{
    u32 bits = draw(state, VOCABULARY_BITS);
    u64 word = (u64)((1U << bits) + draw(state, 1U << bits)) << 32;
    for (u32 letters = 2 + bits / 3 + draw(&word, 4); letters > 0; letters--)
        title[length++] = draw_letter(&word, draw(&word, 5) < 2);
    return length;
}

static u32 write_title(char *title, u64 *state)
{
    u32 length = add_word(title, 0, state);
    for (u32 words = 6 + draw(state, MAX_WORDS - 6); words > 0; words--) {
        title[length++] = ' ';
        length = add_word(title, length, state);
    }
    return length;
}

static const char *title_at(const struct titles *titles, u64 i, u32 *length)
{
    *length = (u32)(titles->offsets[i + 1] - titles->offsets[i]);
    return titles->text.bytes + titles->offsets[i];
}

static u32 write_copy(char *title, const struct titles *titles, u32 original, u64 *state)
{
    u32 length;
    const char *text = title_at(titles, original, &length);
    memcpy(title, text, length);
    for (u32 typos = draw(state, 10); typos > 0; typos--) {
        char *letter = &title[draw(state, length)];
        if (*letter != ' ')
            *letter = draw_letter(state, false);
    }
    return length;
}

bool titles_make(struct titles *titles, u32 count, ssjoin_error *error)
{
    *titles = (struct titles){.count = count};
    titles->offsets = calloc((size_t)count + 1, sizeof *titles->offsets);
    titles->originals = calloc(count, sizeof *titles->originals);
    if (!titles->offsets || !titles->originals)
        return error_no_memory(error);
    u64 state = 0;
    for (u32 i = 0; i < count && !titles->text.failed; i++) {
        char title[MAX_TITLE];
        u32 original = i > 0 && i % COPY_EVERY == 0 ? draw(&state, i) : i;
        text_add(&titles->text, title,
                 original == i ? write_title(title, &state)
                               : write_copy(title, titles, original, &state));
        titles->originals[i] = original;
        titles->offsets[i + 1] = titles->text.length;
    }
    return !titles->text.failed || error_no_memory(error);
}

void titles_free(struct titles *titles)
{
    free(titles->offsets);
    free(titles->originals);
    free(titles->text.bytes);
}

static u32 edit_distance(const char *x, u32 x_length, const char *y, u32 y_length)
{
    u32 row[MAX_TITLE + 1];
    for (u32 j = 0; j <= y_length; j++)
        row[j] = j;
    for (u32 i = 0; i < x_length; i++) {
        u32 diagonal = row[0]++;
        for (u32 j = 0; j < y_length; j++) {
            u32 replaced = diagonal + (x[i] != y[j]);
            diagonal = row[j + 1];
            row[j + 1] = (u32)min64(replaced, min64(row[j], diagonal) + 1);
        }
    }
    return row[y_length];
}

struct trigrams {
    u64 words[SYMBOLS * SYMBOLS * SYMBOLS / 64 + 1];
};

/* Adds a title's trigrams, and returns how many were new. */
static u32 add_trigrams(struct trigrams *set, const char *title, u32 length)
{
    u32 added = 0;
    u32 trigram = 0;
    for (u32 i = 0; i <= length; i++) {
        u32 symbol = i < length && title[i] != ' ' ? (u32)(title[i] - 'a' + 1) : 0;
        trigram = (trigram * SYMBOLS + symbol) % (SYMBOLS * SYMBOLS * SYMBOLS);
        u64 bit = (u64)(i > 0) << trigram % 64;
        added += (~set->words[trigram / 64] & bit) != 0;
        set->words[trigram / 64] |= bit;
    }
    return added;
}

struct ratio titles_score(const struct titles *titles, ssjoin_measure measure, u64 left, u64 right)
{
    u32 x_length;
    u32 y_length;
    const char *x = title_at(titles, left, &x_length);
    const char *y = title_at(titles, right, &y_length);
    if (measure == SSJOIN_LEVENSHTEIN) {
        u32 longer = (u32)max64(x_length, y_length);
        return (struct ratio){longer - edit_distance(x, x_length, y, y_length), longer};
    }
    struct trigrams of_x = {0};
    struct trigrams of_y = {0};
    u32 a = add_trigrams(&of_x, x, x_length);
    u32 b = add_trigrams(&of_y, y, y_length);
    u32 common = b - add_trigrams(&of_x, y, y_length);
    return measure == SSJOIN_DICE ? (struct ratio){2 * common, a + b}
                                  : (struct ratio){common, a + b - common};
}
