/* The sketches and fingerprints of many units. They stay on the device while they fit the room that
 * it has for them. Else they all lie on the host, and past the store's budget in files. */
#ifndef SSJOIN_PARTITION_SPOOL_H
#define SSJOIN_PARTITION_SPOOL_H

#include "base/store.h"
#include "corpus/build.h"

/* What a spool may take of its device, beside any budget. With no bytes it is on the host. */
struct room {
    u64 bytes;
    u64 sketches;
};

struct kept_spool {
    struct keep keep;
    struct buffer *sketches;
    struct buffer **layers;
    size_t capacity;
};

/* Set the first members, and zero the rest. */
struct spool {
    struct store *store;
    struct fingerprint_request request;
    struct room room;
    u32 *sizes; /* may be NULL; gets the records', by their place in their run or list */

    struct area sketches;
    struct area fingerprints; /* a *layer* for each unit, by bin */
    struct area
        starts; /* for each layer: where its bins start among the fingerprints, and its end */
    struct kept_spool kept;
};

/* False if the measure or the threshold rules fingerprints out. */
bool fingerprint_rule_for(struct rule rule, bool by_parts,
                          struct fingerprint_rule *fingerprint_rule);

static inline u32 bin_count(const struct spool *spool)
{
    return 1U << spool->request.rule.bin_bits;
}

static inline u32 layer_count(const struct spool *spool)
{
    return (u32)(spool->starts.size / sizeof(u64) / (bin_count(spool) + 1));
}

static inline const u64 *layer_starts(const struct spool *spool, u32 layer)
{
    return area_numbers(&spool->starts) + (size_t)layer * (bin_count(spool) + 1);
}

static inline u64 fingerprint_count(const struct spool *spool)
{
    return spool->starts.size ? layer_starts(spool, layer_count(spool) - 1)[bin_count(spool)] : 0;
}

/* Adds a layer; on the host, while other devices do. A failure, which is left in the device, adds
 * nothing. */
void spool_add(struct spool *spool, struct device *device, const struct corpus_request *request);

/* Moves it to the host, and gives up its room. A failure, left in the device, moves nothing. */
void spool_spill(struct spool *spool, struct device *device);

/* Returns the number of a bin's fingerprints. Of a spool on the host it also copies them to `out`,
 * unless that is NULL. */
u64 spool_gather(const struct spool *spool, u32 bin, void *out);

/* The table of a sample's spool on the host, in its store; see place_in_span. NULL on failure. */
u8 *spool_commonness(const struct spool *spool, u32 span, struct pool *pool, ssjoin_error *error);

/* Leaves it ready for other records. */
void spool_clear(struct spool *spool);

#endif
