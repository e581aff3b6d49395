/* Inputs for tests. */
#ifndef TESTS_TEXTS_H
#define TESTS_TEXTS_H

#include "base/text.h"
#include "support/support.h"

/* Start it zeroed. */
struct strings {
    struct text text;
    u64 *offsets;
    u32 count;
};

/* Each string is followed by a newline, which is its gap. */
void strings_add(struct strings *strings, const char *bytes, size_t length);
ssjoin_column strings_column(const struct strings *strings);

struct texts {
    struct strings records;
    struct strings keys[2];
    ssjoin_column key_columns[2];
    u32 key_count;
    struct strings values[2]; /* for requirements */
    ssjoin_column value_columns[2];
};

struct texts texts_of(const char *const *records, u32 count);
#define TEXTS(...)                                                                                 \
    texts_of((const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

struct recipe {
    u32 count;
    u32 max_words;
    u32 vocabulary;
    u32 key_count;
    bool integers;
};

/* Records of skewed words in several scripts and cases, with awkward separators. Many are copies or
 * edits of earlier ones, and some are empty. Inputs of one recipe share words, whatever the seed.
 */
struct texts random_texts(u64 *seed, struct recipe recipe);

ssjoin_input texts_input(struct texts *texts);
void texts_free(struct texts *texts);

#endif
