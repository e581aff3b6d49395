/* A *parcel* has a share of a pile's clues, with their cards, for another machine to relate. */
#ifndef SSJOIN_FAMILY_PARCEL_H
#define SSJOIN_FAMILY_PARCEL_H

#include "family/pile.h"

struct packer {
    const struct pile *pile;
    u64 first;     /* the position of its first record in the whole input */
    u32 count;     /* of parcels; at most the pile's bins */
    uint2 *places; /* zeroed, by card: one more than the last parcel that had it, and where */
    struct area parcel;
};

/* Makes a parcel, from 0, in place of the last. */
bool parcel_pack(struct packer *packer, u32 number, ssjoin_error *error);

/* Fills an empty pile from parcels that are laid end to end. Its records are numbered anew, and
 * their positions go to an empty area. */
bool parcels_unpack(struct pile *pile, struct excerpt parcels, struct area *positions,
                    ssjoin_error *error);

#endif
