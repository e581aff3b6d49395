/* Every answer by comparing all pairs. It shares no bound with the library. */
#ifndef TESTS_BRUTE_FORCE_H
#define TESTS_BRUTE_FORCE_H

#include "support/twin_scores.h"

struct plain_row {
    u64 left;
    u64 right;
    double similarity;
    double details; /* its edits and required scores, mixed into one number */
};

/* Start it zeroed, and free `at`. */
struct rows {
    struct plain_row *at;
    size_t count;
    u32 requirements; /* that rows_take expects */
};

void rows_add(struct rows *rows, struct plain_row row);
void rows_sort(struct rows *rows);

/* An ssjoin_batch_fn for a struct rows. */
int rows_take(void *rows, const ssjoin_batch *batch);

bool rows_equal(const struct rows *x, const struct rows *y);
void assert_rows_equal(const struct rows *found, const struct rows *expected);

/* All matching pairs in order. The options' threshold is "NUM/DEN", and `right` may be NULL. */
struct rows brute_force_pairs(const struct texts *left, const struct texts *right,
                              const ssjoin_options *options);

/* The rows of the options' answer, from those pairs. */
struct rows brute_force_answer(const struct rows *pairs, u32 left_count, bool two_inputs,
                               const ssjoin_options *options);

#endif
