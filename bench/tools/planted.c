#include "planted.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_PAIRS = 4096,
    TEXT_PIECES = 256,
};

typedef struct entry {
    uint32_t original;
    uint32_t copy;
    fraction score;
    bool found;
} entry;

struct planted_pairs {
    const char *path;
    fraction threshold;
    uint64_t *starts; /* line n, from 1, runs from starts[n - 1] to starts[n] */
    size_t lines;
    span text;
    entry *entries;
    size_t count;
    size_t capacity;
    uint32_t *entry_of_copy; /* by line number: 1 + its entry, or 0 */
    atomic_size_t unscored;
    uint64_t wrong;
};

/* Threads count the line feeds of each piece of the text, and then note where they are. */
typedef struct indexing {
    span text;
    size_t pieces;
    size_t *lines; /* that end in each piece; the second time, before it */
    uint64_t *starts;
    atomic_size_t next;
} indexing;

static void *index_pieces(void *argument)
{
    indexing *work = argument;
    for (size_t piece; (piece = atomic_fetch_add(&work->next, 1)) < work->pieces;) {
        const char *at = work->text.bytes + work->text.length * piece / work->pieces;
        const char *end = work->text.bytes + work->text.length * (piece + 1) / work->pieces;
        size_t line = work->lines[piece];
        for (; (at = memchr(at, '\n', (size_t)(end - at))); at++, line++)
            if (work->starts)
                work->starts[line + 1] = (uint64_t)(at + 1 - work->text.bytes);
        work->lines[piece] = line;
    }
    return NULL;
}

static void index_lines(planted_pairs *planted)
{
    indexing work = {planted->text, planted->text.length ? TEXT_PIECES : 0,
                     .lines = allocate(TEXT_PIECES, sizeof(size_t))};
    run_threads(processor_count(), index_pieces, &work);
    for (size_t piece = 0; piece < work.pieces; piece++) {
        size_t own = work.lines[piece];
        work.lines[piece] = planted->lines;
        planted->lines += own;
    }
    planted->lines += work.pieces && work.text.bytes[work.text.length - 1] != '\n';
    if (planted->lines > UINT32_MAX)
        die("the text has too many lines");
    planted->starts = work.starts = allocate(planted->lines + 1, sizeof(uint64_t));
    planted->starts[planted->lines] = work.text.length;
    work.next = 0;
    run_threads(processor_count(), index_pieces, &work);
    free(work.lines);
}

static void add_entry(void *user, const pair *given)
{
    planted_pairs *planted = user;
    if (given->right > planted->lines)
        die("%s: the text has no line %" PRIu64, planted->path, given->right);
    if (planted->entry_of_copy[given->right])
        die("%s: line %" PRIu64 " has two originals", planted->path, given->right);
    planted->entries =
        reserve(planted->entries, &planted->capacity, planted->count + 1, sizeof(entry));
    planted->entries[planted->count++] =
        (entry){.original = (uint32_t)given->left, .copy = (uint32_t)given->right};
    planted->entry_of_copy[given->right] = (uint32_t)planted->count;
}

/* With its line feed, which folds away. */
static span line_at(const planted_pairs *planted, uint32_t number)
{
    uint64_t start = planted->starts[number - 1];
    return (span){planted->text.bytes + start, planted->starts[number] - start};
}

static void *score_entries(void *argument)
{
    planted_pairs *planted = argument;
    scorer scratch = {0};
    for (size_t first;
         (first = atomic_fetch_add(&planted->unscored, CHUNK_PAIRS)) < planted->count;) {
        for (size_t i = first; i < first + CHUNK_PAIRS && i < planted->count; i++) {
            entry *item = &planted->entries[i];
            item->score =
                jaccard(&scratch, line_at(planted, item->original), line_at(planted, item->copy));
        }
    }
    scorer_free(&scratch);
    return NULL;
}

planted_pairs *planted_load(const char *text_path, const char *planted_path, fraction threshold)
{
    planted_pairs *planted = allocate(1, sizeof *planted);
    planted->path = planted_path;
    planted->threshold = threshold;
    planted->text = map_file(text_path);
    index_lines(planted);
    planted->entry_of_copy = allocate(planted->lines + 1, sizeof(uint32_t));
    read_pairs(planted_path, add_entry, planted);
    run_threads(processor_count(), score_entries, planted);
    unmap_file(planted->text);
    free(planted->starts);
    return planted;
}

static bool reaches(fraction score, fraction threshold)
{
    return (uint64_t)score.numerator * threshold.denominator >=
           (uint64_t)threshold.numerator * score.denominator;
}

/* A tie may round either way. */
static bool rounds_to(fraction score, uint64_t millionths)
{
    uint64_t exact = (uint64_t)score.numerator * 1000000;
    uint64_t printed = millionths * score.denominator;
    return 2 * (exact > printed ? exact - printed : printed - exact) <= score.denominator;
}

void planted_tick(planted_pairs *planted, const pair *found)
{
    if (found->right > planted->lines)
        die("a pair names line %" PRIu64 ", which the text does not have", found->right);
    uint32_t number = planted->entry_of_copy[found->right];
    if (!number || planted->entries[number - 1].original != found->left)
        return;
    entry *item = &planted->entries[number - 1];
    planted->wrong += item->found || !reaches(item->score, planted->threshold) ||
                      !rounds_to(item->score, found->millionths);
    item->found = true;
}

planted_tally planted_finish(planted_pairs *planted)
{
    planted_tally tally = {.planted = planted->count, .wrong = planted->wrong};
    for (size_t i = 0; i < planted->count; i++) {
        const entry *item = &planted->entries[i];
        if (!reaches(item->score, planted->threshold))
            continue;
        tally.expected++;
        if (!item->found && tally.missing++ == 0)
            fprintf(stderr, "missing: lines %" PRIu32 " and %" PRIu32 ", %" PRIu32 "/%" PRIu32 "\n",
                    item->original, item->copy, item->score.numerator, item->score.denominator);
    }
    free(planted->entries);
    free(planted->entry_of_copy);
    free(planted);
    return tally;
}
