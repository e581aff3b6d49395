/* A *packet* has a share of a spool's fingerprints, with their sketches, for another machine to
 * connect. */
#ifndef SSJOIN_PARTITION_PACKET_H
#define SSJOIN_PARTITION_PACKET_H

#include "partition/spool.h"

struct packer {
    const struct spool *spool;
    u64 first;     /* the position of its first record in the whole input */
    u32 count;     /* of packets; at most the spool's bins */
    uint2 *places; /* zeroed, by sketch: one more than the last packet that had it, and where */
    struct area packet;
};

/* Makes a packet, from 0, in place of the last. */
bool packet_pack(struct packer *packer, u32 number, ssjoin_error *error);

/* Fills an empty spool from packets that are laid end to end. Its records are numbered anew, and
 * their positions go to an empty area. */
bool packets_unpack(struct spool *spool, struct excerpt packets, struct area *positions,
                    ssjoin_error *error);

#endif
