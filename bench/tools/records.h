/* Generated records. Each depends on the corpus, the seed and its own number alone, so any thread
 * can make any record, and a short output is the start of a longer one. Records count from 0. */
#ifndef BENCH_RECORDS_H
#define BENCH_RECORDS_H

#include "corpus.h"

typedef struct line_buffer {
    char *bytes;
    size_t length;
    size_t capacity;
} buffer;

void buffer_append(buffer *out, span text);

/* One for each thread. */
typedef struct record_maker {
    const corpus *source;
    uint64_t seed;
    span *words; /* the record in the making */
    uint32_t word_count;
} record_maker;

record_maker record_maker_new(const corpus *source, uint64_t seed);
void record_maker_free(record_maker *maker);

/* The earlier record of which it is an edited copy (never itself a copy), or else `record`. */
uint32_t original_of(const record_maker *maker, uint32_t record);

/* Appends the record as a line, and returns its original. */
uint32_t make_record(record_maker *maker, uint32_t record, buffer *out);

#endif
