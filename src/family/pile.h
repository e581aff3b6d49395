/* The cards and clues of many units, on the host. Past the store's budget they lie in files. */
#ifndef SSJOIN_FAMILY_PILE_H
#define SSJOIN_FAMILY_PILE_H

#include "base/store.h"
#include "corpus/build.h"

/* Set the first members, and zero the rest. */
struct pile {
    struct store *store;
    struct clue_request request;

    struct area cards;
    struct area clues;  /* a *layer* for each unit, by bin */
    struct area starts; /* for each layer: where its bins start among the clues, and its end */
};

/* False if the measure or the threshold rules clues out. */
bool clue_rule_for(struct rule rule, bool by_parts, struct clue_rule *clue_rule);

static inline u32 bin_count(const struct pile *pile)
{
    return 1U << pile->request.rule.bin_bits;
}

static inline u64 clue_count(const struct pile *pile)
{
    return pile->clues.size / sizeof(struct clue);
}

/* Adds a layer, and if `sizes` is not NULL writes the records' there. A failure, which is left in
 * the device, adds nothing. */
void pile_add(struct pile *pile, struct device *device, const struct corpus_request *request,
              u32 *sizes);

/* Copies a bin's clues to `out`, unless that is NULL, and returns their number. */
u64 pile_gather(const struct pile *pile, u32 bin, struct clue *out);

/* Adds each clue to the count of its key, among `mask` + 1. */
void pile_count(const struct pile *pile, u16 *counts, u32 mask);

/* Leaves it ready for other records. */
void pile_clear(struct pile *pile);

#endif
