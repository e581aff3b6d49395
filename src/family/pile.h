/* The cards and clues of many units. They stay on the device while they fit the room that it has
 * for them. Else they all lie on the host, and past the store's budget in files. */
#ifndef SSJOIN_FAMILY_PILE_H
#define SSJOIN_FAMILY_PILE_H

#include "base/store.h"
#include "corpus/build.h"

/* What a pile may take of its device, beside any budget. With no bytes it is on the host. */
struct room {
    u64 bytes;
    u64 cards;
};

struct kept_pile {
    struct keep keep;
    struct buffer *cards;
    struct buffer **layers;
    size_t capacity;
};

/* Set the first members, and zero the rest. */
struct pile {
    struct store *store;
    struct clue_request request;
    struct room room;
    u32 *sizes; /* may be NULL; gets the records', by their place in their run or list */

    struct area cards;
    struct area clues;  /* a *layer* for each unit, by bin */
    struct area starts; /* for each layer: where its bins start among the clues, and its end */
    struct kept_pile kept;
};

/* False if the measure or the threshold rules clues out. */
bool clue_rule_for(struct rule rule, bool by_parts, struct clue_rule *clue_rule);

static inline u32 bin_count(const struct pile *pile)
{
    return 1U << pile->request.rule.bin_bits;
}

static inline u32 layer_count(const struct pile *pile)
{
    return (u32)(pile->starts.size / sizeof(u64) / (bin_count(pile) + 1));
}

static inline const u64 *layer_starts(const struct pile *pile, u32 layer)
{
    return area_numbers(&pile->starts) + (size_t)layer * (bin_count(pile) + 1);
}

static inline u64 clue_count(const struct pile *pile)
{
    return pile->starts.size ? layer_starts(pile, layer_count(pile) - 1)[bin_count(pile)] : 0;
}

/* Adds a layer. A failure, which is left in the device, adds nothing. */
void pile_add(struct pile *pile, struct device *device, const struct corpus_request *request);

/* Moves it to the host, and gives up its room. A failure, left in the device, moves nothing. */
void pile_spill(struct pile *pile, struct device *device);

/* Returns the number of a bin's clues. Of a pile on the host it also copies them to `out`, unless
 * that is NULL. */
u64 pile_gather(const struct pile *pile, u32 bin, struct clue *out);

/* Adds each clue to the count of its key, among `mask` + 1. */
void pile_count(const struct pile *pile, u16 *counts, u32 mask);

/* Leaves it ready for other records. */
void pile_clear(struct pile *pile);

#endif
