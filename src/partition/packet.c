/* A packet is a label, its fingerprints and its sketches. */
#include "partition/packet.h"

#define UNPACKED_BIN_BITS 9

struct label {
    struct fingerprint_rule rule;
    u64 first;
    u64 fingerprints;
    u64 sketches;
};

static u32 room_of(struct fingerprint_rule rule, const struct sketch *sketch)
{
    return 1 + wide_sketches(rule, sketch->size);
}

static bool pack_fingerprints(struct packer *packer, u32 number, struct label *label,
                              ssjoin_error *error)
{
    const struct spool *spool = packer->spool;
    struct area *packet = &packer->packet;
    for (u32 bin = number; bin < bin_count(spool); bin += packer->count) {
        u64 count = spool_gather(spool, bin, NULL);
        if (!area_reserve(spool->store, packet, count * sizeof(struct fingerprint), error))
            return false;
        struct fingerprint *fingerprints =
            (struct fingerprint *)(void *)(packet->bytes + packet->size);
        spool_gather(spool, bin, fingerprints);
        packet->size += count * sizeof *fingerprints;
        label->fingerprints += count;
    }
    return true;
}

static struct fingerprint *fingerprints_of(const struct area *packet)
{
    return (struct fingerprint *)(void *)(packet->bytes + sizeof(struct label));
}

bool packet_pack(struct packer *packer, u32 number, ssjoin_error *error)
{
    const struct spool *spool = packer->spool;
    const struct sketch *sketches = (const struct sketch *)(const void *)spool->sketches.bytes;
    struct area *packet = &packer->packet;
    struct label label = {spool->request.rule, .first = packer->first};
    packet->size = 0;
    if (!area_append(spool->store, packet, &label, sizeof label, error) ||
        !pack_fingerprints(packer, number, &label, error))
        return false;
    for (u64 i = 0; i < label.fingerprints; i++) {
        const struct sketch *sketch = &sketches[fingerprints_of(packet)[i].sketch];
        uint2 *place = &packer->places[sketch - sketches];
        if (place->x != number + 1) {
            *place = (uint2){number + 1, (u32)label.sketches};
            label.sketches += room_of(label.rule, sketch);
            if (!area_append(spool->store, packet, sketch,
                             room_of(label.rule, sketch) * sizeof *sketch, error))
                return false;
        }
        fingerprints_of(packet)[i].sketch = place->y;
    }
    memcpy(packet->bytes, &label, sizeof label);
    return true;
}

static bool unpack_sketches(struct spool *spool, struct label label, const u8 *bytes,
                            struct area *positions, ssjoin_error *error)
{
    if (label.sketches > NONE - spool->request.first_sketch)
        return error_set(error, SSJOIN_ERROR_MEMORY,
                         "too many records for one task; use more parts");
    if (!area_append(spool->store, &spool->sketches, bytes, label.sketches * sizeof(struct sketch),
                     error))
        return false;
    struct sketch *sketches = (struct sketch *)(void *)spool->sketches.bytes;
    for (u64 end = spool->request.first_sketch + label.sketches;
         spool->request.first_sketch < end;) {
        struct sketch *sketch = &sketches[spool->request.first_sketch];
        if (!area_push(spool->store, positions, label.first + sketch->record, error))
            return false;
        sketch->record = (u32)(positions->size / sizeof(u64) - 1);
        spool->request.first_sketch += room_of(label.rule, sketch);
    }
    return true;
}

/* Counts the fingerprints of each bin in `places`, and unpacks the sketches; or with
 * `fingerprints`, puts each at its bin's next place. */
static bool walk(struct spool *spool, struct excerpt packets, u64 *places,
                 struct fingerprint *fingerprints, struct area *positions, ssjoin_error *error)
{
    u32 first_sketch = 0;
    for (const u8 *at = packets.bytes; at < packets.bytes + packets.length;) {
        struct label label;
        memcpy(&label, at, sizeof label);
        spool->request.rule = label.rule;
        at += sizeof label;
        for (u64 i = 0; i < label.fingerprints; i++, at += sizeof *fingerprints) {
            struct fingerprint fingerprint;
            memcpy(&fingerprint, at, sizeof fingerprint);
            u64 place = places[fingerprint.key >> 1 & ((1U << UNPACKED_BIN_BITS) - 1)]++;
            if (fingerprints)
                fingerprints[place] =
                    (struct fingerprint){fingerprint.key, first_sketch + fingerprint.sketch};
        }
        if (!fingerprints && !unpack_sketches(spool, label, at, positions, error))
            return false;
        first_sketch += (u32)label.sketches;
        at += label.sketches * sizeof(struct sketch);
    }
    spool->request.rule.bin_bits = UNPACKED_BIN_BITS;
    return true;
}

bool packets_unpack(struct spool *spool, struct excerpt packets, struct area *positions,
                    ssjoin_error *error)
{
    u64 starts[(1U << UNPACKED_BIN_BITS) + 1] = {0};
    if (!walk(spool, packets, starts + 1, NULL, positions, error))
        return false;
    for (u32 bin = 0; bin < bin_count(spool); bin++)
        starts[bin + 1] += starts[bin];
    u64 size = starts[bin_count(spool)] * sizeof(struct fingerprint);
    if (!area_append(spool->store, &spool->starts, starts, sizeof starts, error) ||
        !area_reserve(spool->store, &spool->fingerprints, size + 1, error))
        return false;
    spool->fingerprints.size = size;
    return walk(spool, packets, starts, (struct fingerprint *)(void *)spool->fingerprints.bytes,
                NULL, error);
}
