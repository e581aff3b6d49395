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
    for (size_t i = 0; i < batch->count; i++) {
        double details = 0;
        for (u32 r = batch->scores ? ((struct rows *)rows)->requirements : 0; r-- > 0;)
            details = 3 * details + batch->scores[r][i];
        details = 3 * details + (batch->edits ? batch->edits[i] : 0);
        rows_add(rows, (struct plain_row){batch->left[i], batch->right[i], batch->similarity[i],
                                          details});
    }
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
    while (i < x->count && i < y->count && by_similarity(&x->at[i], &y->at[i]) == 0 &&
           fabs(x->at[i].details - y->at[i].details) < 1e-9)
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

static bool keys_agree(const u32 *keys, u32 count, bool any, u32 i, u32 j)
{
    u32 agreeing = 0;
    for (u32 k = 0; k < count; k++)
        agreeing += keys[2 * i + k] != NONE && keys[2 * i + k] == keys[2 * j + k];
    return agreeing == count || (any && agreeing > 0);
}

/* The first of the scorers is for the records themselves. */
static bool score_pair(const struct scorer *scorers, const ssjoin_options *options, u32 i, u32 j,
                       struct plain_row *row)
{
    for (u32 r = options->requirement_count + 1; r-- > 0;) {
        struct plain_score score = scorer_compare(&scorers[r], i, j);
        if (!score.matches)
            return false;
        row->similarity = score.value;
        row->details = 3 * row->details + (r                                     ? score.value
                                           : options->flags & SSJOIN_LIMIT_EDITS ? score.edits
                                                                                 : 0);
    }
    return true;
}

/* Two numbers for each record of both inputs. */
static u32 *number_keys(const struct texts *left, const struct texts *right, u32 count, u32 keep)
{
    u32 split = left->records.count;
    struct twin_dictionary dictionary = {0};
    u32 *keys = allocate(2 * (size_t)count, sizeof *keys);
    for (u32 r = 0; r < count; r++)
        for (u32 k = 0; k < left->key_count; k++)
            keys[2 * r + k] =
                twin_key(&dictionary, keep, &(r < split || !right ? left : right)->keys[k],
                         r < split ? r : r - split);
    twin_dictionary_free(&dictionary);
    return keys;
}

struct rows brute_force_pairs(const struct texts *left, const struct texts *right,
                              const ssjoin_options *options)
{
    u32 split = left->records.count;
    u32 count = split + (right ? right->records.count : 0);
    u32 *keys = number_keys(left, right, count, options->keep);
    struct scorer scorers[1 + COUNT_OF(left->values)];
    scorers[0] = scorer_make(&left->records, right ? &right->records : NULL, options,
                             (ssjoin_requirement){options->measure, options->threshold});
    scorers[0].most_edits = options->flags & SSJOIN_LIMIT_EDITS ? options->max_edits : NONE;
    for (u32 r = 0; r < options->requirement_count; r++)
        scorers[1 + r] = scorer_make(&left->values[r], right ? &right->values[r] : NULL, options,
                                     options->requirements[r]);
    struct rows pairs = {0};
    for (u32 i = 0; i < split; i++) {
        for (u32 j = right ? split : i + 1; j < count; j++) {
            struct plain_row row = {i, right ? j - split : j};
            if (keys_agree(keys, left->key_count, options->flags & SSJOIN_ANY_KEY, i, j) &&
                score_pair(scorers, options, i, j, &row))
                rows_add(&pairs, row);
        }
    }
    for (u32 r = 0; r <= options->requirement_count; r++)
        scorer_free(&scorers[r]);
    free(keys);
    return pairs;
}

static void keep_top(struct rows *rows, bool two_inputs, u32 top)
{
    for (size_t i = 0, count = rows->count; !two_inputs && i < count; i++)
        rows_add(rows, (struct plain_row){rows->at[i].right, rows->at[i].left,
                                          rows->at[i].similarity, rows->at[i].details});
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
