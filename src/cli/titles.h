/* Generated titles with planted near-copies, the same on every machine, and their scores by plain
 * counting, which shares nothing with the kernels. */
#ifndef CLI_TITLES_H
#define CLI_TITLES_H

#include "base/text.h"
#include "base/util.h"

#include <ssjoin.h>

struct titles {
    u32 count;
    u64 *offsets;
    u32 *originals; /* what each is a near-copy of, or its own number */
    struct text text;
};

/* Free them even after a failure. */
bool titles_make(struct titles *titles, u32 count, ssjoin_error *error);
void titles_free(struct titles *titles);

struct ratio {
    u32 above;
    u32 below;
};

/* By Levenshtein, or by Jaccard or Dice of trigrams. */
struct ratio titles_score(const struct titles *titles, ssjoin_measure measure, u64 left, u64 right);

#endif
