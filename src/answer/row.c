#include "answer/row.h"

int compare_weighted(struct weighted_score x, struct weighted_score y)
{
    if (is_short(x) && is_short(y))
        return compare_scores(short_score(x), short_score(y));
    return big_compare(
        big_product(multiply_amounts(x.dot, x.dot), multiply_amounts(y.left, y.right), 0),
        big_product(multiply_amounts(y.dot, y.dot), multiply_amounts(x.left, x.right), 0));
}
