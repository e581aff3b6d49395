#include "corpus.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    INVENTED_WORDS = 60000,
    INVENTED_WORD_BYTES = 32, /* room for four syllables of six letters */
    INVENTED_LINES = 10000,
    ZIPF_SHIFT = 3, /* leaves the commonest word near 3% of the text, as in real titles */
};

#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof *(array)))

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

/* Cuts the first word off `line`. It is empty if there is none. */
static span take_word(span *line)
{
    const char *end = line->bytes + line->length;
    const char *start = line->bytes;
    while (start < end && is_blank(*start))
        start++;
    const char *stop = start;
    while (stop < end && !is_blank(*stop))
        stop++;
    *line = (span){stop, (size_t)(end - stop)};
    return (span){start, (size_t)(stop - start)};
}

static void add_word(corpus *source, size_t *capacity, span word)
{
    if (source->word_count == UINT32_MAX)
        die("the corpus has too many words; give a part of it");
    source->words = reserve(source->words, capacity, (size_t)source->word_count + 1, sizeof word);
    source->words[source->word_count++] = word;
}

static void add_line(corpus *source, size_t *capacity, uint32_t words)
{
    source->line_words =
        reserve(source->line_words, capacity, (size_t)source->line_count + 1, sizeof words);
    source->line_words[source->line_count++] = words;
    if (words > source->longest_line)
        source->longest_line = words;
}

corpus corpus_read(const char *path)
{
    corpus source = {.file = map_file(path)};
    size_t word_capacity = 0;
    size_t line_capacity = 0;
    for (span rest = source.file; rest.length;) {
        span line = take_line(&rest);
        uint32_t before = source.word_count;
        for (span word = take_word(&line); word.length; word = take_word(&line))
            add_word(&source, &word_capacity, word);
        if (source.word_count > before)
            add_line(&source, &line_capacity, source.word_count - before);
    }
    if (!source.word_count)
        die("%s: the corpus has no words", path);
    return source;
}

static span invent_word(uint64_t *random, uint32_t rank, char *room)
{
    static const char *const onsets[] = {"",  "b",  "c",  "d",  "f",  "g",  "h",  "j",  "k",  "l",
                                         "m", "n",  "p",  "qu", "r",  "s",  "t",  "v",  "w",  "y",
                                         "z", "br", "ch", "cl", "gr", "pl", "pr", "sh", "st", "tr"};
    static const char *const vowels[] = {"a", "a", "e", "e", "e",  "i",
                                         "i", "o", "o", "u", "ea", "io"};
    static const char *const codas[] = {"",  "",  "",  "",  "",  "",  "c",  "d",
                                        "l", "m", "n", "r", "s", "t", "ng", "x"};
    /* The commonest words are the shortest. */
    uint32_t syllables = rank < 12 ? 1 : 2 + random_below(random, rank < 500 ? 2 : 3);
    char *end = room;
    for (uint32_t i = 0; i < syllables; i++) {
        end = stpcpy(end, onsets[random_below(random, COUNT(onsets))]);
        end = stpcpy(end, vowels[random_below(random, COUNT(vowels))]);
        end = stpcpy(end, codas[random_below(random, COUNT(codas))]);
    }
    return (span){room, (size_t)(end - room)};
}

corpus corpus_invent(uint64_t seed)
{
    corpus source = {.vocabulary = allocate(INVENTED_WORDS, INVENTED_WORD_BYTES)};
    uint64_t random = mix(~seed);
    size_t capacity = 0;
    for (uint32_t rank = 0; rank < INVENTED_WORDS; rank++) {
        char *room = source.vocabulary + (size_t)rank * INVENTED_WORD_BYTES;
        span word = invent_word(&random, rank, room);
        for (uint32_t i = 0; i < (INVENTED_WORDS + ZIPF_SHIFT) / (rank + ZIPF_SHIFT); i++)
            add_word(&source, &capacity, word);
    }
    capacity = 0;
    for (uint32_t line = 0; line < INVENTED_LINES; line++) {
        uint32_t words = 3; /* and three dice: a bell from 3 to 15 */
        for (int roll = 0; roll < 3; roll++)
            words += random_below(&random, 5);
        add_line(&source, &capacity, words);
    }
    return source;
}

void corpus_free(corpus *source)
{
    free(source->words);
    free(source->line_words);
    free(source->vocabulary);
    unmap_file(source->file);
}
