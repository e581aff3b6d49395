/* The words and line lengths that the generator draws from. */
#ifndef BENCH_CORPUS_H
#define BENCH_CORPUS_H

#include "common.h"

/* One entry for each occurrence, so a uniform draw follows the corpus's own frequencies. */
typedef struct seed_corpus {
    span *words;
    uint32_t word_count;
    uint32_t *line_words; /* of each line that has any */
    uint32_t line_count;
    uint32_t longest_line; /* in words */
    span file;             /* what `words` point into: a mapped file, or */
    char *vocabulary;      /* the invented words */
} corpus;

corpus corpus_read(const char *path);

/* Title-like lines of pronounceable words whose frequencies follow Zipf's law. */
corpus corpus_invent(uint64_t seed);

void corpus_free(corpus *source);

#endif
