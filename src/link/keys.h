/* A record's *keys*: hashes that a partner is likely to share, and few others are. They are its
 * rare trigrams and words, pairs of its rarest common ones, and its whole text. */
#ifndef SSJOIN_LINK_KEYS_H
#define SSJOIN_LINK_KEYS_H

#include "link/frequencies.h"

#define MAX_KEYS 192U

struct key_maker {
    const struct link_records *records;
    const struct link_frequencies *frequencies;
    u32 rare; /* the most records of a block that have a rare token */
    const u32 *block_sizes;
};

struct record_keys {
    u32 count;
    u64 hashes[MAX_KEYS];
};

/* For one pass, whose block they include. */
void make_keys(const struct key_maker *maker, u32 record, u32 pass, struct record_keys *keys);

#endif
