#include "records.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    ONE_COPY_IN = 10,
    MOST_TYPOS = 2,
};

/* A record has separate random streams, so that one can be replayed without the others. */
typedef enum stream {
    STREAM_ROLE,
    STREAM_WORDS,
    STREAM_EDITS,
} stream;

void buffer_append(buffer *out, span text)
{
    if (out->length + text.length > out->capacity)
        out->bytes = reserve(out->bytes, &out->capacity, out->length + text.length, 1);
    memcpy(out->bytes + out->length, text.bytes, text.length);
    out->length += text.length;
}

record_maker record_maker_new(const corpus *source, uint64_t seed)
{
    /* An edit may add one word. */
    span *words = allocate((size_t)source->longest_line + 1, sizeof *words);
    return (record_maker){.source = source, .seed = mix(seed), .words = words};
}

void record_maker_free(record_maker *maker)
{
    free(maker->words);
}

static uint64_t open_stream(const record_maker *maker, uint32_t record, stream kind)
{
    return mix(maker->seed + ((uint64_t)kind << 32 | record));
}

static bool is_copy(const record_maker *maker, uint32_t record)
{
    uint64_t random = open_stream(maker, record, STREAM_ROLE);
    return record > 0 && random_below(&random, ONE_COPY_IN) == 0;
}

static span draw_word(const corpus *source, uint64_t *random)
{
    return source->words[random_below(random, source->word_count)];
}

static void draw_words(record_maker *maker, uint32_t record)
{
    const corpus *source = maker->source;
    uint64_t random = open_stream(maker, record, STREAM_WORDS);
    maker->word_count = source->line_words[random_below(&random, source->line_count)];
    for (uint32_t i = 0; i < maker->word_count; i++)
        maker->words[i] = draw_word(source, &random);
}

static void write_words(const record_maker *maker, buffer *out)
{
    for (uint32_t i = 0; i < maker->word_count; i++) {
        buffer_append(out, maker->words[i]);
        buffer_append(out, (span){i + 1 < maker->word_count ? " " : "\n", 1});
    }
}

/* Adds a word, drops one, or swaps two neighbours. */
static void edit_words(record_maker *maker, uint64_t *random)
{
    uint32_t kind = maker->word_count > 1 ? random_below(random, 3) : 0;
    uint32_t position = random_below(random, maker->word_count - (kind == 2));
    span *word = &maker->words[position];
    size_t rest = maker->word_count - position;
    if (kind == 0) {
        memmove(word + 1, word, rest * sizeof *word);
        *word = draw_word(maker->source, random);
        maker->word_count++;
    } else if (kind == 1) {
        memmove(word, word + 1, (rest - 1) * sizeof *word);
        maker->word_count--;
    } else {
        span first = word[0];
        word[0] = word[1];
        word[1] = first;
    }
}

/* Inserts, replaces or deletes one character of the last line, which begins at `start`. */
static void add_typo(buffer *out, size_t start, uint64_t *random)
{
    size_t length = out->length - 1 - start;
    size_t from = start + random_below(random, (uint32_t)length);
    size_t to = from + 1;
    /* Take a UTF-8 character whole. The line feed stops the second loop. */
    while (from > start && (out->bytes[from] & 0xc0) == 0x80)
        from--;
    while ((out->bytes[to] & 0xc0) == 0x80)
        to++;
    uint32_t kind = random_below(random, to - from < length ? 3 : 2);
    size_t removed = kind == 0 ? 0 : to - from;
    size_t added = kind == 2 ? 0 : 1;
    out->bytes = reserve(out->bytes, &out->capacity, out->length + added, 1);
    memmove(out->bytes + from + added, out->bytes + from + removed, out->length - from - removed);
    out->length = out->length + added - removed;
    if (added)
        out->bytes[from] = (char)('a' + random_below(random, 26));
}

/* Leaves `random` ready for a copy's edits. */
static uint32_t draw_original(const record_maker *maker, uint32_t record, uint64_t *random)
{
    if (!is_copy(maker, record))
        return record;
    *random = open_stream(maker, record, STREAM_EDITS);
    uint32_t original = random_below(random, record);
    while (is_copy(maker, original))
        original = random_below(random, record);
    return original;
}

uint32_t original_of(const record_maker *maker, uint32_t record)
{
    uint64_t random = 0;
    return draw_original(maker, record, &random);
}

uint32_t make_record(record_maker *maker, uint32_t record, buffer *out)
{
    uint64_t random = 0;
    uint32_t original = draw_original(maker, record, &random);
    draw_words(maker, original);
    if (original == record) {
        write_words(maker, out);
        return record;
    }

    /* A word edit, typos, or both: the similarities then spread across the usual thresholds. */
    uint32_t typos = random_below(&random, MOST_TYPOS + 1);
    if (typos == 0 || random_below(&random, 4) == 0)
        edit_words(maker, &random);
    size_t start = out->length;
    write_words(maker, out);
    for (uint32_t i = 0; i < typos; i++)
        add_typo(out, start, &random);
    return original;
}
