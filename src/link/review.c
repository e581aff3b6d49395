#include "link/review.h"

static u64 lot_of(const struct pair *pair)
{
    return mix64((pair->left << 32 | pair->right) + 1);
}

void review_add(struct review *review, struct pair pair, u64 count)
{
    /* The product for 0.29 is just below 29. */
    u64 bin = min64((u64)(pair.confidence * SSJOIN_REVIEW_BINS + 1e-9), SSJOIN_REVIEW_BINS - 1);
    struct pair *kept = review->kept[bin];
    u32 place = review->counts[bin];
    review->result.pairs[bin] += count;
    review->result.false_links[bin] += (double)count * (1 - pair.confidence);
    for (u64 lot = lot_of(&pair); place > 0 && lot_of(&kept[place - 1]) > lot; place--)
        kept[place] = kept[place - 1];
    kept[place] = pair;
    review->counts[bin] += review->counts[bin] < BIN_EXAMPLES;
}

void review_finish(struct review *review)
{
    size_t count = 0;
    for (u32 bin = 0; bin < SSJOIN_REVIEW_BINS; bin++) {
        for (u32 i = 0; i < review->counts[bin]; i++, count++) {
            const struct pair *pair = &review->kept[bin][i];
            review->left[count] = pair->left;
            review->right[count] = pair->right;
            review->similarity[count] = pair->similarity;
            review->confidence[count] = pair->confidence;
        }
    }
    review->result.examples = (ssjoin_batch){count, review->left, review->right, review->similarity,
                                             .confidence = review->confidence};
}
