/* What the steps of a link hand to each other. They leave failures in the monitor, and their arrays
 * belong to the run's store.
 *
 * Records of one input with the same block and folded text are *copies*. The first, their
 * *original*, is searched and weighed for all of them, so that a repeated row is not its own rival.
 */
#ifndef SSJOIN_LINK_STEPS_H
#define SSJOIN_LINK_STEPS_H

#include "exec/worker.h"

#define CERTAIN 1000000U /* a confidence is a whole number up to this, so that a cut is exact */
#define BELIEVED 400000U /* the highest cut that is ever chosen */

#define CANDIDATES 10 /* right originals, for a left record */
#define RIVALS 3      /* of each record of a pair, that its score is compared with */

/* A neighbour, or a chosen partner. It is none if the similarity is 0. */
struct candidate {
    double similarity;
    double rank;
    u32 row; /* of the other input */
    u32 confidence;
};

struct linking {
    struct answer base;
    u32 rows[2];
    u32 *originals; /* by record: a row of its input, or NONE if it can match nothing */
    u32 *next_copy; /* by record: a row of its input, or 0 */
    /* For each row of an input, `depth` candidates: by falling similarity, and by falling rank
     * once they are weighed. */
    struct candidate *nearest[2];
    struct candidate *partners; /* by left row */
};

static inline u32 depth(u32 side)
{
    return side ? RIVALS + 1 : CANDIDATES;
}

static inline struct candidate *nearest_to(const struct linking *linking, u32 side, u32 row)
{
    return linking->nearest[side] + (size_t)row * depth(side);
}

static inline u32 record_of(const struct linking *linking, u32 side, u32 row)
{
    return side ? linking->rows[0] + row : row;
}

static inline bool is_original(const struct linking *linking, u32 side, u32 row)
{
    return linking->originals[record_of(linking, side, row)] == row;
}

/* nearest.c */
bool find_nearest(struct linking *linking, struct worker *workers, u32 count,
                  struct vocabulary *vocabulary);

/* weigh.c: gives the left rows' candidates their confidences and ranks. */
bool weigh_candidates(struct linking *linking);

/* choose.c */
bool choose_partners(struct linking *linking);

/* cut.c: the least confidence to believe. */
u32 choose_cut(struct linking *linking);

#endif
