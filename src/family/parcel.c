/* A parcel is a label, its clues and its cards. */
#include "family/parcel.h"

#define UNPACKED_BIN_BITS 9

struct label {
    struct clue_rule rule;
    u64 first;
    u64 clues;
    u64 cards;
};

static u32 room_of(struct clue_rule rule, const struct card *card)
{
    return 1 + wide_cards(rule, card->size);
}

static bool pack_clues(struct packer *packer, u32 number, struct label *label, ssjoin_error *error)
{
    const struct pile *pile = packer->pile;
    struct area *parcel = &packer->parcel;
    for (u32 bin = number; bin < bin_count(pile); bin += packer->count) {
        u64 count = pile_gather(pile, bin, NULL);
        if (!area_reserve(pile->store, parcel, count * sizeof(struct clue), error))
            return false;
        struct clue *clues = (struct clue *)(void *)(parcel->bytes + parcel->size);
        pile_gather(pile, bin, clues);
        parcel->size += count * sizeof *clues;
        label->clues += count;
    }
    return true;
}

static struct clue *clues_of(const struct area *parcel)
{
    return (struct clue *)(void *)(parcel->bytes + sizeof(struct label));
}

bool parcel_pack(struct packer *packer, u32 number, ssjoin_error *error)
{
    const struct pile *pile = packer->pile;
    const struct card *cards = (const struct card *)(const void *)pile->cards.bytes;
    struct area *parcel = &packer->parcel;
    struct label label = {pile->request.rule, .first = packer->first};
    parcel->size = 0;
    if (!area_append(pile->store, parcel, &label, sizeof label, error) ||
        !pack_clues(packer, number, &label, error))
        return false;
    for (u64 i = 0; i < label.clues; i++) {
        const struct card *card = &cards[clues_of(parcel)[i].card];
        uint2 *place = &packer->places[card - cards];
        if (place->x != number + 1) {
            *place = (uint2){number + 1, (u32)label.cards};
            label.cards += room_of(label.rule, card);
            if (!area_append(pile->store, parcel, card, room_of(label.rule, card) * sizeof *card,
                             error))
                return false;
        }
        clues_of(parcel)[i].card = place->y;
    }
    memcpy(parcel->bytes, &label, sizeof label);
    return true;
}

static bool unpack_cards(struct pile *pile, struct label label, const u8 *bytes,
                         struct area *positions, ssjoin_error *error)
{
    if (label.cards > NONE - pile->request.first_card)
        return error_set(error, SSJOIN_ERROR_MEMORY,
                         "too many records for one task; use more parts");
    if (!area_append(pile->store, &pile->cards, bytes, label.cards * sizeof(struct card), error))
        return false;
    struct card *cards = (struct card *)(void *)pile->cards.bytes;
    for (u64 end = pile->request.first_card + label.cards; pile->request.first_card < end;) {
        struct card *card = &cards[pile->request.first_card];
        if (!area_push(pile->store, positions, label.first + card->record, error))
            return false;
        card->record = (u32)(positions->size / sizeof(u64) - 1);
        pile->request.first_card += room_of(label.rule, card);
    }
    return true;
}

/* Counts the clues of each bin in `places`, and unpacks the cards; or with `clues`, puts each at
 * its bin's next place. */
static bool walk(struct pile *pile, struct excerpt parcels, u64 *places, struct clue *clues,
                 struct area *positions, ssjoin_error *error)
{
    u32 first_card = 0;
    for (const u8 *at = parcels.bytes; at < parcels.bytes + parcels.length;) {
        struct label label;
        memcpy(&label, at, sizeof label);
        pile->request.rule = label.rule;
        at += sizeof label;
        for (u64 i = 0; i < label.clues; i++, at += sizeof *clues) {
            struct clue clue;
            memcpy(&clue, at, sizeof clue);
            u64 place = places[clue.key >> 1 & ((1U << UNPACKED_BIN_BITS) - 1)]++;
            if (clues)
                clues[place] = (struct clue){clue.key, first_card + clue.card};
        }
        if (!clues && !unpack_cards(pile, label, at, positions, error))
            return false;
        first_card += (u32)label.cards;
        at += label.cards * sizeof(struct card);
    }
    pile->request.rule.bin_bits = UNPACKED_BIN_BITS;
    return true;
}

bool parcels_unpack(struct pile *pile, struct excerpt parcels, struct area *positions,
                    ssjoin_error *error)
{
    u64 starts[(1U << UNPACKED_BIN_BITS) + 1] = {0};
    if (!walk(pile, parcels, starts + 1, NULL, positions, error))
        return false;
    for (u32 bin = 0; bin < bin_count(pile); bin++)
        starts[bin + 1] += starts[bin];
    u64 size = starts[bin_count(pile)] * sizeof(struct clue);
    if (!area_append(pile->store, &pile->starts, starts, sizeof starts, error) ||
        !area_reserve(pile->store, &pile->clues, size + 1, error))
        return false;
    pile->clues.size = size;
    return walk(pile, parcels, starts, (struct clue *)(void *)pile->clues.bytes, NULL, error);
}
