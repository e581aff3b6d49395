#include "planted.h"

#include "records.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CHUNK_RECORDS = 1 << 14,
};

/* A found pair that was planted. */
typedef struct tick {
    uint32_t copy;
    uint32_t millionths;
} tick;

/* Some consecutive records, as copies. */
typedef struct planted_chunk {
    tick *ticks;
    size_t count;
    size_t capacity;
    planted_tally tally;
} chunk;

struct planted_pairs {
    recipe text;
    corpus source;
    fraction threshold;
    record_maker maker;
    chunk *chunks;
    size_t chunk_count;
    atomic_size_t unscored;
    atomic_bool is_named; /* a missing pair */
};

/* One for each thread. */
typedef struct judge {
    record_maker maker;
    scorer scratch;
    buffer text;
    uint32_t ticks[CHUNK_RECORDS]; /* how many each copy has, and the score of its last */
    uint32_t millionths[CHUNK_RECORDS];
} judge;

planted_pairs *planted_new(recipe text, fraction threshold)
{
    planted_pairs *planted = allocate(1, sizeof *planted);
    *planted = (planted_pairs){text, recipe_corpus(text), threshold,
                               .chunk_count = text.lines / CHUNK_RECORDS + 1};
    planted->maker = record_maker_new(&planted->source, text.seed);
    planted->chunks = allocate(planted->chunk_count, sizeof(chunk));
    return planted;
}

void planted_tick(planted_pairs *planted, const pair *found)
{
    if (found->right > planted->text.lines)
        die("a pair names line %" PRIu64 ", which the text does not have", found->right);
    uint32_t copy = (uint32_t)found->right - 1;
    if (original_of(&planted->maker, copy) != found->left - 1)
        return;
    chunk *own = &planted->chunks[copy / CHUNK_RECORDS];
    own->ticks = reserve(own->ticks, &own->capacity, own->count + 1, sizeof(tick));
    own->ticks[own->count++] = (tick){copy, (uint32_t)found->millionths};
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

/* Line feeds fold away. */
static fraction score_pair(judge *own, uint32_t original, uint32_t copy)
{
    own->text.length = 0;
    make_record(&own->maker, original, &own->text);
    size_t middle = own->text.length;
    make_record(&own->maker, copy, &own->text);
    return jaccard(&own->scratch, (span){own->text.bytes, middle},
                   (span){own->text.bytes + middle, own->text.length - middle});
}

static planted_tally judge_chunk(planted_pairs *planted, judge *own, size_t number)
{
    const chunk *found = &planted->chunks[number];
    planted_tally tally = {0};
    for (size_t i = 0; i < found->count; i++) {
        tick each = found->ticks[i];
        tally.wrong += own->ticks[each.copy % CHUNK_RECORDS]++ > 0;
        own->millionths[each.copy % CHUNK_RECORDS] = each.millionths;
    }
    for (size_t i = 0; i < CHUNK_RECORDS && number * CHUNK_RECORDS + i < planted->text.lines; i++) {
        uint32_t copy = (uint32_t)(number * CHUNK_RECORDS + i);
        uint32_t original = original_of(&own->maker, copy);
        if (original == copy)
            continue;
        fraction score = score_pair(own, original, copy);
        bool is_expected = reaches(score, planted->threshold);
        bool is_missing = is_expected && !own->ticks[i];
        tally.planted++;
        tally.expected += is_expected;
        tally.missing += is_missing;
        tally.wrong += own->ticks[i] && !(is_expected && rounds_to(score, own->millionths[i]));
        own->ticks[i] = 0;
        if (is_missing && !atomic_exchange(&planted->is_named, true))
            fprintf(stderr, "missing: lines %" PRIu32 " and %" PRIu32 ", %" PRIu32 "/%" PRIu32 "\n",
                    original + 1, copy + 1, score.numerator, score.denominator);
    }
    return tally;
}

static void *judge_chunks(void *argument)
{
    planted_pairs *planted = argument;
    judge *own = allocate(1, sizeof *own);
    own->maker = record_maker_new(&planted->source, planted->text.seed);
    for (size_t i; (i = atomic_fetch_add(&planted->unscored, 1)) < planted->chunk_count;)
        planted->chunks[i].tally = judge_chunk(planted, own, i);
    record_maker_free(&own->maker);
    scorer_free(&own->scratch);
    free(own->text.bytes);
    free(own);
    return NULL;
}

planted_tally planted_finish(planted_pairs *planted)
{
    planted_tally sum = {0};
    run_threads(processor_count(), judge_chunks, planted);
    for (chunk *each = planted->chunks; each < planted->chunks + planted->chunk_count; each++) {
        sum.planted += each->tally.planted;
        sum.expected += each->tally.expected;
        sum.missing += each->tally.missing;
        sum.wrong += each->tally.wrong;
        free(each->ticks);
    }
    record_maker_free(&planted->maker);
    corpus_free(&planted->source);
    free(planted->chunks);
    free(planted);
    return sum;
}
