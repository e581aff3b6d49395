/* A record's *sketch* is its set's size, and a signature in which each token flips one bit. The bit
 * follows from the token's spelling, so any two sketches of one tokenization can be compared, and
 * adding a record changes no other's. */
#ifndef SSJOIN_INDEX_SKETCH_H
#define SSJOIN_INDEX_SKETCH_H

#include "corpus/corpus.h"
#include "index/work.h"
#include "measure/threshold.h"

#define LARGEST_CLASS 65535U /* has all sizes from there on */
#define ANY_DIFFERENCE 1024U /* more bits than two signatures can differ in */

struct signature {
    u64 words[4];
};

/* Sketches by size. Those of `size` tokens are from starts[size] up to starts[size + 1]. */
struct sketches {
    struct signature *signatures;
    u32 *order; /* each one's record */
    u32 *starts;
    u32 count;
    u32 classes;
};

/* Where the sketches of at least `size` tokens start. */
static inline u32 sketches_from(const struct sketches *sketches, u64 size)
{
    return sketches->starts[min64(size, sketches->classes)];
}

/* The size of the sketch at `position`. */
u32 sketches_class(const struct sketches *sketches, u32 position);

/* The most classes that records of up to `bytes` can have. */
u32 classes_for(u64 bytes);

/* Fills arrays that have room for the input's records, and sets `classes`. A bad text is blamed on
 * input 0. */
bool sketches_make(struct sketches *sketches, const ssjoin_input *input,
                   struct tokenization tokenization, const struct work *work, double progress);

/* Lists the numbers below `count` by their keys, and where each of the `classes` starts. */
void group_by_key(const u32 *keys, u32 count, u32 classes, u32 *starts, u32 *order);

/* How far the sketches of a match can be apart. */
struct sketch_bound {
    struct rule rule;
    u32 reach; /* under an edit measure: the grams that a text may lose, and may gain */
};

/* The sizes that a query of `size` tokens can match. */
struct size_range sketch_partners(struct sketch_bound bound, u32 size);

/* The first position of those, and the one after their last. */
static inline uint2 sketch_positions(const struct sketches *sketches, struct size_range sizes)
{
    u32 low = sketches_from(sketches, min64(sizes.low, LARGEST_CLASS));
    return (uint2){low, (u32)max64(low, sketches_from(sketches, sizes.high + (u64)1))};
}

/* The most bits in which the signatures of sets of these sizes differ if they match, or -1. */
int sketch_difference(struct sketch_bound bound, u32 a, u32 b);

#endif
