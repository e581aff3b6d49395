#include "partition/spool.h"

#include <stdlib.h>

#define ONE ((u64)1 << FRACTION_BITS)
#define LEAST_BY_TOKENS (ONE / 4)    /* below which most tokens would be fingerprints */
#define LEAST_BY_PARTS (ONE * 5 / 8) /* below which most parts would have one token or none */

bool fingerprint_rule_for(struct rule rule, bool by_parts,
                          struct fingerprint_rule *fingerprint_rule)
{
    if (rule.measure > MEASURE_DICE)
        return false;
    /* A cosine's square is at most the Jaccard similarity. Rounding must not raise the bound. */
    double den = (double)rule.den * (rule.measure == MEASURE_DICE ? 2 : 1) -
                 (rule.measure == MEASURE_DICE ? (double)rule.num : 0);
    u64 least = rule.num == rule.den ? ONE : (u64)((double)rule.num / den * (ONE - 1e-6));
    *fingerprint_rule =
        (struct fingerprint_rule){(u32)least, (u32)divide_up(ONE * (ONE - least), ONE + least),
                                  by_parts, .hash_mask = UINT64_MAX};
    return least >= (by_parts ? LEAST_BY_PARTS : LEAST_BY_TOKENS);
}

/* Appends `size` bytes to an area. */
static void read_after(struct spool *spool, struct device *device, struct buffer *from, u64 size,
                       struct area *area)
{
    if (!device_ok(device) || !area_reserve(spool->store, area, size, &device->error))
        return;
    for (u64 at = 0, step = max64(spool->store->window, STORE_STRIDE); at < size; at += step) {
        buffer_read(device, from, at, min64(size - at, step), area->bytes + area->size + at);
        store_trim(spool->store);
    }
    area->size += size;
}

/* Forgets what a failed step has appended. */
static void rewind_areas(struct spool *spool)
{
    bool on_host = !spool->room.bytes;
    spool->sketches.size = on_host * (u64)spool->request.first_sketch * sizeof(struct sketch);
    spool->fingerprints.size = on_host * fingerprint_count(spool) * sizeof(struct fingerprint);
}

static void drop_kept(struct spool *spool)
{
    keep_free(&spool->kept.keep);
    free(spool->kept.layers);
    spool->kept = (struct kept_spool){0};
    spool->room = (struct room){0};
}

void spool_spill(struct spool *spool, struct device *device)
{
    if (!spool->room.bytes)
        return;
    read_after(spool, device, spool->kept.sketches,
               spool->request.first_sketch * sizeof(struct sketch), &spool->sketches);
    for (u32 layer = 0; layer < layer_count(spool); layer++) {
        const u64 *starts = layer_starts(spool, layer);
        read_after(spool, device, spool->kept.layers[layer],
                   (starts[bin_count(spool)] - starts[0]) * sizeof(struct fingerprint),
                   &spool->fingerprints);
    }
    device_finish(device);
    if (device_ok(device))
        drop_kept(spool);
    else
        rewind_areas(spool);
}

static bool has_room(const struct spool *spool, const struct fingerprints *made)
{
    u64 fingerprints = fingerprint_count(spool) + made->count;
    return spool->request.first_sketch + (u64)made->sketch_count <= spool->room.sketches &&
           spool->room.sketches * sizeof(struct sketch) +
                   fingerprints * sizeof(struct fingerprint) <
               spool->room.bytes;
}

static void keep_layer(struct spool *spool, struct device *device, struct fingerprints *made)
{
    struct kept_spool *kept = &spool->kept;
    if (!kept->sketches)
        kept->sketches = keep_new(device, &kept->keep, spool->room.sketches, sizeof(struct sketch));
    buffer_copy(device, made->sketches, made->sketch_count * sizeof(struct sketch), kept->sketches,
                spool->request.first_sketch * sizeof(struct sketch));
    KEEP_BUFFERS(device, &kept->keep, &made->fingerprints);
    device_finish(device);
    if (array_reserve(&kept->layers, &kept->capacity, layer_count(spool) + 1, sizeof(void *)))
        kept->layers[layer_count(spool)] = made->fingerprints;
    else
        error_no_memory(&device->error);
}

/* Adds `shift` to the sketches' numbers in the last `count` fingerprints. */
static void renumber(struct spool *spool, u64 count, u32 shift)
{
    struct fingerprint *end =
        (struct fingerprint *)(void *)(spool->fingerprints.bytes + spool->fingerprints.size);
    size_t untrimmed = 0;
    for (struct fingerprint *at = end - count; at < end; at++) {
        at->sketch += shift;
        store_walked(spool->store, &untrimmed, sizeof *at);
    }
}

static void add_layer(struct spool *spool, struct device *device, struct fingerprints made,
                      u32 numbered_from)
{
    u32 starts[(1U << MAX_BIN_BITS) + 1];
    u32 count = bin_count(spool) + 1;
    if (made.sketch_count > NONE - spool->request.first_sketch)
        error_set(&device->error, SSJOIN_ERROR_MEMORY,
                  "the input has too many tokens for one run; join it in parts");
    buffer_read(device, made.bin_starts, 0, count * sizeof(u32), starts);
    if (!has_room(spool, &made))
        spool_spill(spool, device);
    if (spool->room.bytes) {
        keep_layer(spool, device, &made);
    } else {
        read_after(spool, device, made.sketches, made.sketch_count * sizeof(struct sketch),
                   &spool->sketches);
        read_after(spool, device, made.fingerprints, made.count * sizeof(struct fingerprint),
                   &spool->fingerprints);
    }
    if (!device_ok(device) ||
        !area_reserve(spool->store, &spool->starts, count * sizeof(u64), &device->error)) {
        rewind_areas(spool);
        return;
    }
    if (made.count && numbered_from != spool->request.first_sketch)
        renumber(spool, made.count, spool->request.first_sketch - numbered_from);
    for (u64 bin = 0, before = fingerprint_count(spool); bin < count; bin++)
        area_push(spool->store, &spool->starts, before + starts[bin], &device->error);
    spool->request.first_sketch += made.sketch_count;
}

void spool_add(struct spool *spool, struct device *device, const struct corpus_request *request)
{
    /* Other devices may add to a spool on the host first, so there the numbers come later. */
    struct fingerprint_request own = {spool->request.rule, spool->request.commonness,
                                      spool->request.span,
                                      spool->room.bytes ? spool->request.first_sketch : 0};
    struct fingerprints made = corpus_fingerprints(device, request, &own);
    device_enter(device, PHASE_COLLECT);
    if (spool->sizes)
        buffer_read(device, made.sizes, 0, request->records.count * sizeof(u32),
                    spool->sizes + request->records.first);
    source_lock(request->source);
    add_layer(spool, device, made, own.first_sketch);
    source_unlock(request->source);
}

u64 spool_gather(const struct spool *spool, u32 bin, void *out)
{
    u64 count = 0;
    size_t untrimmed = 0;
    for (u32 layer = 0, layers = layer_count(spool); layer < layers; layer++) {
        const u64 *starts = layer_starts(spool, layer);
        u64 size = (starts[bin + 1] - starts[bin]) * sizeof(struct fingerprint);
        if (out && size) {
            memcpy((struct fingerprint *)out + count,
                   spool->fingerprints.bytes + starts[bin] * sizeof(struct fingerprint), size);
            store_walked(spool->store, &untrimmed, size + STORE_FAULT);
        }
        count += size / sizeof(struct fingerprint);
    }
    return count;
}

struct key_counting {
    const struct spool *spool;
    u32 span;
    u16 *counts; /* a span for each lane */
    u8 *commonness;
};

static void count_bin(void *context, size_t bin, size_t lane)
{
    const struct key_counting c = *(const struct key_counting *)context;
    const struct fingerprint *fingerprints = (const void *)c.spool->fingerprints.bytes;
    u16 *counts = memset(c.counts + lane * c.span, 0, c.span * sizeof *counts);
    for (u32 layer = 0; layer < layer_count(c.spool); layer++) {
        const u64 *starts = layer_starts(c.spool, layer);
        for (u64 i = starts[bin]; i < starts[bin + 1]; i++) {
            u16 *count = &counts[place_in_span(fingerprints[i].key, c.span)];
            *count += *count < UINT16_MAX;
        }
    }
    u8 *out = c.commonness + bin * c.span / 2;
    for (u32 i = 0; i < c.span; i += 2)
        *out++ = (u8)(bit_length(counts[i] / 2) | bit_length(counts[i + 1] / 2) << 4);
}

u8 *spool_commonness(const struct spool *spool, u32 span, struct pool *pool, ssjoin_error *error)
{
    struct key_counting counting = {
        spool, span, store_allocate(spool->store, (u64)span * pool_size(pool), sizeof(u16), error),
        store_allocate(spool->store, commonness_bytes(span), 1, error)};
    if (!counting.counts || !counting.commonness)
        return NULL;
    pool_run_lanes(pool, pool_size(pool), bin_count(spool), count_bin, &counting);
    store_release(spool->store, counting.counts);
    return counting.commonness;
}

void spool_clear(struct spool *spool)
{
    area_free(spool->store, &spool->sketches);
    area_free(spool->store, &spool->fingerprints);
    area_free(spool->store, &spool->starts);
    drop_kept(spool);
    spool->sizes = NULL;
    spool->request.first_sketch = 0;
}
