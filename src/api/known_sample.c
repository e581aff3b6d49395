#include "api/known_sample.h"

#include <math.h>
#include <stdlib.h>

#include "base/store.h"

#define LETTERS 7 /* the first is the space */
#define TRIGRAMS (LETTERS * LETTERS * LETTERS)
#define BITMAP_WORDS 6
#define MAX_LETTERS 72
#define LONG_RECORD 4   /* the one that takes the path for long records */
#define LONG_REPEATS 40 /* of its letters */

/* Ways to write each letter that fold to the same. */
static const char *const spellings[LETTERS][3] = {
    {" ", "-", ", "},
    {"a", "A", "\xC3\xA1"},
    {"b", "B", "b\xE2\x80\x8D"},
    {"e", "\xC3\x89", "e\xCC\x81"},
    {"\xD0\xB6", "\xD0\x96", "\xD0\xB6"},
    {"\xE6\x97\xA5", "\xE2\xBD\x87", "\xE6\x97\xA5"},
    {"\xF0\x9F\x8E\xB2", "\xF0\x9F\x8E\xB2", "\xF0\x9F\x8E\xB2"},
};

struct sample_record {
    u8 letters[MAX_LETTERS];
    u32 length;
    u64 trigrams[BITMAP_WORDS];
    u32 bag[TRIGRAMS]; /* each one's count, times its weight once all are spelled */
    double squares;
};

static u32 next_random(u64 *state, u32 limit)
{
    return (u32)(mix64(++*state) % limit);
}

/* Mostly an earlier record with a few letters changed. No space is first, last or doubled. */
static void draw_letters(struct sample *sample, u32 r, u64 *state)
{
    struct sample_record *record = &sample->records[r];
    bool fresh = r < 3 || r == LONG_RECORD || next_random(state, 8) == 0;
    if (fresh)
        record->length = r == LONG_RECORD ? MAX_LETTERS : next_random(state, MAX_LETTERS + 1);
    else
        *record = sample->records[next_random(state, r)];
    for (u32 i = 0; i < record->length; i++) {
        if (fresh || next_random(state, 40) == 0)
            record->letters[i] = (u8)next_random(state, LETTERS);
        if (!record->letters[i] && (i == 0 || i + 1 == record->length || !record->letters[i - 1]))
            record->letters[i] = 1;
    }
}

static void spell(struct sample *sample, u32 r, u32 repeats, u64 *state)
{
    struct sample_record *record = &sample->records[r];
    u32 length = record->length * repeats;
    u32 trigram = 0;
    memset(record->trigrams, 0, sizeof record->trigrams);
    memset(record->bag, 0, sizeof record->bag);
    for (u32 i = 0; length && i <= length; i++) {
        u32 letter = i < length ? record->letters[i % record->length] : 0;
        const char *spelling = spellings[letter][next_random(state, 3)];
        text_add(&sample->text, spelling, strlen(spelling));
        trigram = (trigram * LETTERS + letter) % TRIGRAMS;
        record->trigrams[trigram / 64] |= (u64)(i > 0) << trigram % 64;
        record->bag[trigram] += i > 0;
    }
}

static void weigh(struct sample *sample)
{
    struct sample_record *end = sample->records + sample->count;
    for (u32 trigram = 0; trigram < TRIGRAMS; trigram++) {
        double filled = 1;
        double having = 1;
        for (const struct sample_record *record = sample->records; record < end; record++) {
            filled += record->length > 0;
            having += record->bag[trigram] > 0;
        }
        u32 weight = (u32)nearbyint(256 * (log(filled / having) + 1));
        for (struct sample_record *record = sample->records; record < end; record++) {
            record->bag[trigram] *= weight;
            record->squares += (double)record->bag[trigram] * record->bag[trigram];
        }
    }
}

void sample_free(struct sample *sample)
{
    free(sample->records);
    free(sample->offsets);
    free(sample->key_offsets);
    free(sample->keys);
    free(sample->text.bytes);
}

bool sample_make(struct sample *sample, u32 count, bool long_record, ssjoin_error *error)
{
    *sample = (struct sample){.count = count};
    sample->records = calloc(count, sizeof *sample->records);
    sample->offsets = calloc(count + 1, sizeof(u64));
    sample->key_offsets = calloc(count + 1, sizeof(u64));
    sample->keys = malloc(count);
    if (!sample->records || !sample->offsets || !sample->key_offsets || !sample->keys)
        return error_no_memory(error);
    u64 state = 0;
    for (u32 r = 0; r < count; r++) {
        draw_letters(sample, r, &state);
        spell(sample, r, long_record && r == LONG_RECORD ? LONG_REPEATS : 1, &state);
        sample->keys[r] = (char)('x' + next_random(&state, 2));
        sample->offsets[r + 1] = sample->text.length;
        sample->key_offsets[r + 1] = r + 1;
    }
    weigh(sample);
    return !sample->text.failed || error_no_memory(error);
}

struct known_pair {
    u32 left;
    u32 right;
    double score; /* Jaccard's or TF-IDF's. Doubles are enough to order these. */
};

static double weighted_cosine(const struct sample_record *x, const struct sample_record *y)
{
    u64 dot = 0;
    for (u32 trigram = 0; trigram < TRIGRAMS; trigram++)
        dot += (u64)x->bag[trigram] * y->bag[trigram];
    return dot ? sqrt((double)dot * (double)dot / (x->squares * y->squares)) : 0;
}

static bool reaches(struct sample_join join, const struct sample_record *left,
                    const struct sample_record *right, struct known_pair *pair)
{
    const u64 *x = left->trigrams;
    const u64 *y = right->trigrams;
    u64 a = 0;
    u64 b = 0;
    u64 c = 0;
    for (u32 w = 0; w < BITMAP_WORDS; w++) {
        a += (u64)__builtin_popcountll(x[w]);
        b += (u64)__builtin_popcountll(y[w]);
        c += (u64)__builtin_popcountll(x[w] & y[w]);
    }
    pair->score = c ? (double)c / (double)(a + b - c) : 0;
    u64 t = join.percent;
    switch (join.measure) {
    case SSJOIN_COSINE:
        return c && 10000 * c * c >= t * t * a * b;
    case SSJOIN_DICE:
        return c && 200 * c >= t * (a + b);
    case SSJOIN_CONTAINMENT:
        return c && 100 * c >= t * min64(a, b);
    case SSJOIN_COVERS:
        return c && 100 * c >= t * b;
    case SSJOIN_OVERLAP:
        return 100 * c >= t;
    case SSJOIN_TFIDF:
        pair->score = weighted_cosine(left, right);
        return c && 100 * pair->score >= (double)t;
    default:
        return c && 100 * c >= t * (a + b - c);
    }
}

/* The matches in order, and SAMPLE_TOP zeroed words for each record. */
struct truth {
    struct known_pair *pairs;
    size_t count;
    u32 *marks;
    u32 lefts;
    u32 split;
};

static int by_score(const void *x, const void *y)
{
    const struct known_pair *a = x;
    const struct known_pair *b = y;
    int sign = (b->score > a->score) - (b->score < a->score);
    return sign ? sign : a->left != b->left ? (int)(a->left - b->left) : (int)(a->right - b->right);
}

/* Going through the matches from the best, each record notes its first few partners. */
static void digest_top(struct truth *truth, struct digest *digest)
{
    u32(*partners)[SAMPLE_TOP] = (u32(*)[SAMPLE_TOP])truth->marks; /* plus one */
    qsort(truth->pairs, truth->count, sizeof *truth->pairs, by_score);
    for (size_t i = 0; i < 2 * truth->count; i++) {
        struct known_pair pair = truth->pairs[i / 2];
        u32 *noted = partners[i % 2 ? pair.right : pair.left];
        u32 place = 0;
        while (place < SAMPLE_TOP && noted[place])
            place++;
        if (place < SAMPLE_TOP)
            noted[place] = (i % 2 ? pair.left : pair.right) + 1;
    }
    for (u32 record = 0; record < truth->lefts; record++)
        for (u32 i = 0; i < SAMPLE_TOP && partners[record][i]; i++)
            digest_row(digest, record, partners[record][i] - 1 - truth->split);
}

static void digest_links(struct truth *truth, struct digest *digest)
{
    u32 *partners = truth->marks; /* plus one */
    qsort(truth->pairs, truth->count, sizeof *truth->pairs, by_score);
    for (const struct known_pair *pair = truth->pairs; pair < truth->pairs + truth->count; pair++) {
        if (!partners[pair->left] && !partners[pair->right]) {
            partners[pair->left] = pair->right + 1;
            partners[pair->right] = pair->left + 1;
        }
    }
    for (u32 record = 0; record < truth->lefts; record++)
        if (partners[record] > record)
            digest_row(digest, record, partners[record] - 1 - truth->split);
}

static void digest_clusters(struct truth *truth, struct digest *digest)
{
    u32 *labels = truth->marks;
    for (u32 record = 0; record < truth->lefts; record++)
        labels[record] = record;
    for (const struct known_pair *pair = truth->pairs; pair < truth->pairs + truth->count; pair++) {
        u32 low = (u32)min64(labels[pair->left], labels[pair->right]);
        u32 high = (u32)max64(labels[pair->left], labels[pair->right]);
        for (u32 record = high; low < high && record < truth->lefts; record++)
            labels[record] = labels[record] == high ? low : labels[record];
    }
    for (u32 record = 0; record < truth->lefts; record++)
        digest_row(digest, record, labels[record]);
}

static void digest_unmatched(struct truth *truth, struct digest *digest)
{
    for (const struct known_pair *pair = truth->pairs; pair < truth->pairs + truth->count; pair++)
        truth->marks[pair->left] = truth->marks[pair->right] = true;
    for (u32 record = 0; record < truth->lefts; record++)
        if (!truth->marks[record])
            digest_row(digest, record, 0);
}

static void digest_bands(const struct truth *truth, u32 percent, struct digest *digest)
{
    for (u32 low = percent; low <= 100; low += 5) {
        u64 count = 0;
        for (size_t i = 0; i < truth->count; i++)
            count += (u32)(20 * truth->pairs[i].score + 1e-9) == low / 5;
        digest_row(digest, low, count);
    }
}

static bool list_pairs(const struct sample *sample, struct sample_join join, struct truth *truth)
{
    size_t capacity = 0;
    for (u32 i = 0; i < truth->lefts; i++) {
        for (u32 j = join.split ? join.split : i + 1; j < sample->count; j++) {
            if (!array_reserve(&truth->pairs, &capacity, truth->count + 1, sizeof *truth->pairs))
                return false;
            struct known_pair *pair = &truth->pairs[truth->count];
            *pair = (struct known_pair){i, j, 0};
            truth->count += (!join.blocked || sample->keys[i] == sample->keys[j]) &&
                            reaches(join, &sample->records[i], &sample->records[j], pair);
        }
    }
    return truth->pairs != NULL;
}

bool sample_answer(const struct sample *sample, struct sample_join join, struct digest *digest,
                   ssjoin_error *error)
{
    struct truth truth = {.marks = calloc(sample->count, SAMPLE_TOP * sizeof(u32)),
                          .lefts = join.split ? join.split : sample->count,
                          .split = join.split};
    bool ok = truth.marks && list_pairs(sample, join, &truth);
    *digest = (struct digest){truth.count, 0};
    for (size_t i = 0; ok && join.answer == SSJOIN_ANSWER_PAIRS && i < truth.count; i++)
        digest_row(digest, truth.pairs[i].left, truth.pairs[i].right - join.split);
    if (ok && join.answer == SSJOIN_ANSWER_TOP)
        digest_top(&truth, digest);
    if (ok && join.answer == SSJOIN_ANSWER_ONE_TO_ONE)
        digest_links(&truth, digest);
    if (ok && join.answer == SSJOIN_ANSWER_CLUSTERS)
        digest_clusters(&truth, digest);
    if (ok && join.answer == SSJOIN_ANSWER_UNMATCHED)
        digest_unmatched(&truth, digest);
    if (ok && join.answer == SSJOIN_ANSWER_HISTOGRAM)
        digest_bands(&truth, join.percent, digest);
    free(truth.pairs);
    free(truth.marks);
    return ok || error_no_memory(error);
}
