#include "support/brute_force.h"

#include <inttypes.h>
#include <math.h>

void rows_add(struct rows *rows, struct plain_row row)
{
    if (rows->count == 0 || rows->count == power_of_two_down(rows->count)) {
        struct plain_row *at = realloc(rows->at, (2 * rows->count + 1) * sizeof row);
        if (!at)
            abort();
        rows->at = at;
    }
    rows->at[rows->count++] = row;
}

int rows_take(void *rows, const ssjoin_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        rows_add(rows, (struct plain_row){batch->left[i], batch->right[i], batch->similarity[i]});
    return batch->count == 0;
}

static int by_records(const void *first, const void *second)
{
    const struct plain_row *x = first;
    const struct plain_row *y = second;
    return x->left != y->left ? compare_u64(&x->left, &y->left) : compare_u64(&x->right, &y->right);
}

/* Sets here are small, so doubles order similarities exactly. */
static int by_similarity(const void *first, const void *second)
{
    const struct plain_row *x = first;
    const struct plain_row *y = second;
    return x->similarity != y->similarity ? (x->similarity > y->similarity ? -1 : 1)
                                          : by_records(x, y);
}

static int by_left_then_similarity(const void *first, const void *second)
{
    int sign = compare_u64(&((const struct plain_row *)first)->left,
                           &((const struct plain_row *)second)->left);
    return sign ? sign : by_similarity(first, second);
}

static void sort_by(struct rows *rows, int (*compare)(const void *, const void *))
{
    if (rows->count)
        qsort(rows->at, rows->count, sizeof *rows->at, compare);
}

void rows_sort(struct rows *rows)
{
    sort_by(rows, by_records);
}

static size_t first_difference(const struct rows *x, const struct rows *y)
{
    size_t i = 0;
    while (i < x->count && i < y->count && by_similarity(&x->at[i], &y->at[i]) == 0)
        i++;
    return i;
}

bool rows_equal(const struct rows *x, const struct rows *y)
{
    return x->count == y->count && first_difference(x, y) == x->count;
}

void assert_rows_equal(const struct rows *found, const struct rows *expected)
{
    if (rows_equal(found, expected))
        return;
    size_t i = first_difference(found, expected);
    struct plain_row x = i < found->count ? found->at[i] : (struct plain_row){0};
    struct plain_row y = i < expected->count ? expected->at[i] : (struct plain_row){0};
    fail_msg("%zu rows for %zu; row %zu is (%" PRIu64 ", %" PRIu64 ", %f) for (%" PRIu64
             ", %" PRIu64 ", %f)",
             found->count, expected->count, i, x.left, x.right, x.similarity, y.left, y.right,
             y.similarity);
}

__extension__ typedef unsigned __int128 wide;

/* For TF-IDF, `common` is the dot product, and `a` and `b` are the sums of squares. */
static void as_fraction(ssjoin_measure measure, wide common, wide a, wide b, wide fraction[2])
{
    const wide all[][2] = {
        [SSJOIN_JACCARD] = {common, a + b - common},
        [SSJOIN_COSINE] = {common * common, a * b},
        [SSJOIN_DICE] = {2 * common, a + b},
        [SSJOIN_CONTAINMENT] = {common, a < b ? a : b},
        [SSJOIN_OVERLAP] = {common, 1},
        [SSJOIN_TFIDF] = {common * common, a * b},
    };
    memcpy(fraction, all[measure], sizeof all[0]);
}

static double similarity(ssjoin_measure measure, u64 common, u64 a, u64 b)
{
    wide fraction[2];
    as_fraction(measure, common, a, b, fraction);
    double value = (double)fraction[0] / (double)fraction[1];
    return measure == SSJOIN_COSINE || measure == SSJOIN_TFIDF ? sqrt(value) : value;
}

bool reaches(ssjoin_measure measure, u64 common, u64 a, u64 b, u64 num, u64 den)
{
    wide fraction[2];
    as_fraction(measure, common, a, b, fraction);
    if (measure == SSJOIN_COSINE || measure == SSJOIN_TFIDF) {
        num *= num;
        den *= den;
    }
    return common > 0 && fraction[0] * den >= fraction[1] * num;
}

u32 count_common(const u32 *x, u32 x_count, const u32 *y, u32 y_count)
{
    u32 common = 0;
    for (u32 i = 0, j = 0; i < x_count && j < y_count;) {
        u32 least = x[i] < y[j] ? x[i] : y[j];
        common += x[i] == y[j];
        i += x[i] == least;
        j += y[j] == least;
    }
    return common;
}

/* By id. The bags are sorted. */
static u64 *weigh(const struct ids *bags, u32 count, u32 ids)
{
    u64 *weights = allocate(ids, sizeof *weights);
    double filled = 0;
    for (const struct ids *bag = bags; bag < bags + count; bag++) {
        filled += bag->count > 0;
        for (u32 i = 0; i < bag->count; i++)
            weights[bag->at[i]] += i == 0 || bag->at[i] != bag->at[i - 1];
    }
    for (u32 id = 0; id < ids; id++)
        weights[id] = (u64)nearbyint(256 * (log((1 + filled) / (1 + (double)weights[id])) + 1));
    return weights;
}

static u64 dot_product(struct ids x, struct ids y, const u64 *weights)
{
    u64 dot = 0;
    for (u32 i = 0, j = 0; i < x.count && j < y.count;) {
        u32 least = x.at[i] < y.at[j] ? x.at[i] : y.at[j];
        u64 in_x = 0;
        u64 in_y = 0;
        for (; i < x.count && x.at[i] == least; i++)
            in_x += weights[least];
        for (; j < y.count && y.at[j] == least; j++)
            in_y += weights[least];
        dot += in_x * in_y;
    }
    return dot;
}

static int by_id(const void *x, const void *y)
{
    return (*(const u32 *)x > *(const u32 *)y) - (*(const u32 *)x < *(const u32 *)y);
}

struct rows brute_force_pairs(const struct texts *left, const struct texts *right,
                              const ssjoin_options *options)
{
    char *slash;
    u64 num = strtoull(options->threshold, &slash, 10);
    u64 den = strtoull(slash + 1, NULL, 10);
    u32 split = left->records.count;
    u32 count = split + (right ? right->records.count : 0);
    bool weighted = options->measure == SSJOIN_TFIDF;
    struct twin_dictionary dictionary = {0};
    struct ids *sets = allocate(count, sizeof *sets);
    u32 *keys = allocate(count, sizeof *keys);
    u64 *sizes = allocate(count, sizeof *sizes);
    for (u32 r = 0; r < count; r++) {
        const struct texts *texts = r < split || !right ? left : right;
        sets[r] = (weighted ? twin_tokens : twin_set)(&dictionary, options, &texts->records,
                                                      r < split ? r : r - split);
        if (weighted && sets[r].count)
            qsort(sets[r].at, sets[r].count, sizeof(u32), by_id);
        keys[r] = twin_key(&dictionary, options->keep, texts, r < split ? r : r - split);
    }
    u64 *weights = weighted ? weigh(sets, count, dictionary.count) : NULL;
    for (u32 r = 0; r < count; r++)
        sizes[r] = weighted ? dot_product(sets[r], sets[r], weights) : sets[r].count;
    struct rows pairs = {0};
    for (u32 i = 0; i < split; i++) {
        for (u32 j = right ? split : i + 1; keys[i] != NONE && j < count; j++) {
            u64 common = keys[i] != keys[j] ? 0
                         : weighted
                             ? dot_product(sets[i], sets[j], weights)
                             : count_common(sets[i].at, sets[i].count, sets[j].at, sets[j].count);
            if (reaches(options->measure, common, sizes[i], sizes[j], num, den))
                rows_add(&pairs, (struct plain_row){
                                     i, right ? j - split : j,
                                     similarity(options->measure, common, sizes[i], sizes[j])});
        }
    }
    for (u32 r = 0; r < count; r++)
        free(sets[r].at);
    free(sets);
    free(keys);
    free(sizes);
    free(weights);
    twin_dictionary_free(&dictionary);
    return pairs;
}

static void keep_top(struct rows *rows, bool two_inputs, u32 top)
{
    for (size_t i = 0, count = rows->count; !two_inputs && i < count; i++)
        rows_add(rows,
                 (struct plain_row){rows->at[i].right, rows->at[i].left, rows->at[i].similarity});
    sort_by(rows, by_left_then_similarity);
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (kept < top || rows->at[kept - top].left != rows->at[i].left)
            rows->at[kept++] = rows->at[i];
    rows->count = kept;
}

static void keep_one_to_one(struct rows *rows, bool two_inputs)
{
    sort_by(rows, by_similarity);
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        struct plain_row row = rows->at[i];
        bool available = true;
        for (const struct plain_row *other = rows->at; available && other < rows->at + kept;
             other++)
            available = other->left != row.left && other->right != row.right &&
                        (two_inputs || (other->left != row.right && other->right != row.left));
        if (available)
            rows->at[kept++] = row;
    }
    rows->count = kept;
    rows_sort(rows);
}

static struct rows find_clusters(const struct rows *pairs, u32 count)
{
    struct plain_row *labels = allocate(count, sizeof *labels);
    for (u32 r = 0; r < count; r++)
        labels[r] = (struct plain_row){r, r, 0};
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < pairs->count; i++) {
            u64 *x = &labels[pairs->at[i].left].right;
            u64 *y = &labels[pairs->at[i].right].right;
            changed |= *x != *y;
            *x = *y = min64(*x, *y);
        }
    }
    return (struct rows){labels, count};
}

static struct rows find_unmatched(const struct rows *pairs, u32 count, bool two_inputs)
{
    struct rows rows = {0};
    bool *matched = allocate(count, sizeof *matched);
    for (size_t i = 0; i < pairs->count; i++) {
        matched[pairs->at[i].left] = true;
        matched[two_inputs ? pairs->at[i].left : pairs->at[i].right] = true;
    }
    for (u32 r = 0; r < count; r++)
        if (!matched[r])
            rows_add(&rows, (struct plain_row){r, 0, 0});
    free(matched);
    return rows;
}

struct rows brute_force_answer(const struct rows *pairs, u32 left_count, bool two_inputs,
                               const ssjoin_options *options)
{
    if (options->answer == SSJOIN_ANSWER_CLUSTERS)
        return find_clusters(pairs, left_count);
    if (options->answer == SSJOIN_ANSWER_UNMATCHED)
        return find_unmatched(pairs, left_count, two_inputs);
    struct rows rows = {0};
    for (size_t i = 0; options->answer != SSJOIN_ANSWER_HISTOGRAM && i < pairs->count; i++)
        rows_add(&rows, pairs->at[i]);
    if (options->answer == SSJOIN_ANSWER_TOP)
        keep_top(&rows, two_inputs, options->top);
    if (options->answer == SSJOIN_ANSWER_ONE_TO_ONE)
        keep_one_to_one(&rows, two_inputs);
    return rows;
}
