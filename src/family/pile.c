#include "family/pile.h"

#include <stdlib.h>

#define ONE ((u64)1 << FRACTION_BITS)
#define LEAST_BY_TOKENS (ONE / 4)    /* below which most tokens would be clues */
#define LEAST_BY_PARTS (ONE * 5 / 8) /* below which most parts would have one token or none */

bool clue_rule_for(struct rule rule, bool by_parts, struct clue_rule *clue_rule)
{
    if (rule.measure > MEASURE_DICE)
        return false;
    /* A cosine's square is at most the Jaccard similarity. Rounding must not raise the bound. */
    double den = (double)rule.den * (rule.measure == MEASURE_DICE ? 2 : 1) -
                 (rule.measure == MEASURE_DICE ? (double)rule.num : 0);
    u64 least = rule.num == rule.den ? ONE : (u64)((double)rule.num / den * (ONE - 1e-6));
    *clue_rule = (struct clue_rule){(u32)least, (u32)divide_up(ONE * (ONE - least), ONE + least),
                                    by_parts, .hash_mask = UINT64_MAX};
    return least >= (by_parts ? LEAST_BY_PARTS : LEAST_BY_TOKENS);
}

/* Appends `size` bytes to an area. */
static void read_after(struct pile *pile, struct device *device, struct buffer *from, u64 size,
                       struct area *area)
{
    if (!device_ok(device) || !area_reserve(pile->store, area, size, &device->error))
        return;
    for (u64 at = 0, step = max64(pile->store->window, STORE_STRIDE); at < size; at += step) {
        buffer_read(device, from, at, min64(size - at, step), area->bytes + area->size + at);
        store_trim(pile->store);
    }
    area->size += size;
}

/* Forgets what a failed step has appended. */
static void rewind_areas(struct pile *pile)
{
    bool on_host = !pile->room.bytes;
    pile->cards.size = on_host * (u64)pile->request.first_card * sizeof(struct card);
    pile->clues.size = on_host * clue_count(pile) * sizeof(struct clue);
}

static void drop_kept(struct pile *pile)
{
    keep_free(&pile->kept.keep);
    free(pile->kept.layers);
    pile->kept = (struct kept_pile){0};
    pile->room = (struct room){0};
}

void pile_spill(struct pile *pile, struct device *device)
{
    if (!pile->room.bytes)
        return;
    read_after(pile, device, pile->kept.cards, pile->request.first_card * sizeof(struct card),
               &pile->cards);
    for (u32 layer = 0; layer < layer_count(pile); layer++) {
        const u64 *starts = layer_starts(pile, layer);
        read_after(pile, device, pile->kept.layers[layer],
                   (starts[bin_count(pile)] - starts[0]) * sizeof(struct clue), &pile->clues);
    }
    device_finish(device);
    if (device_ok(device))
        drop_kept(pile);
    else
        rewind_areas(pile);
}

static bool has_room(const struct pile *pile, const struct clues *made)
{
    u64 clues = clue_count(pile) + made->count;
    return pile->request.first_card + (u64)made->card_count <= pile->room.cards &&
           pile->room.cards * sizeof(struct card) + clues * sizeof(struct clue) < pile->room.bytes;
}

static void keep_layer(struct pile *pile, struct device *device, struct clues *made)
{
    struct kept_pile *kept = &pile->kept;
    if (!kept->cards)
        kept->cards = keep_new(device, &kept->keep, pile->room.cards, sizeof(struct card));
    buffer_copy(device, made->cards, made->card_count * sizeof(struct card), kept->cards,
                pile->request.first_card * sizeof(struct card));
    KEEP_BUFFERS(device, &kept->keep, &made->clues);
    device_finish(device);
    if (array_reserve(&kept->layers, &kept->capacity, layer_count(pile) + 1, sizeof(void *)))
        kept->layers[layer_count(pile)] = made->clues;
    else
        error_no_memory(&device->error);
}

void pile_add(struct pile *pile, struct device *device, const struct corpus_request *request)
{
    struct clues made = corpus_clues(device, request, &pile->request);
    u32 starts[(1U << MAX_BIN_BITS) + 1];
    u32 count = bin_count(pile) + 1;
    if (made.card_count > NONE - pile->request.first_card)
        error_set(&device->error, SSJOIN_ERROR_MEMORY,
                  "the input has too many tokens for one run; join it in parts");
    device_enter(device, PHASE_COLLECT);
    if (pile->sizes)
        buffer_read(device, made.sizes, 0, request->records.count * sizeof(u32),
                    pile->sizes + request->records.first);
    buffer_read(device, made.bin_starts, 0, count * sizeof(u32), starts);
    if (!has_room(pile, &made))
        pile_spill(pile, device);
    if (pile->room.bytes) {
        keep_layer(pile, device, &made);
    } else {
        read_after(pile, device, made.cards, made.card_count * sizeof(struct card), &pile->cards);
        read_after(pile, device, made.clues, made.count * sizeof(struct clue), &pile->clues);
    }
    if (!device_ok(device) ||
        !area_reserve(pile->store, &pile->starts, count * sizeof(u64), &device->error)) {
        rewind_areas(pile);
        return;
    }
    for (u64 bin = 0, before = clue_count(pile); bin < count; bin++)
        area_push(pile->store, &pile->starts, before + starts[bin], &device->error);
    pile->request.first_card += made.card_count;
}

u64 pile_gather(const struct pile *pile, u32 bin, struct clue *out)
{
    u64 count = 0;
    size_t untrimmed = 0;
    for (u32 layer = 0, layers = layer_count(pile); layer < layers; layer++) {
        const u64 *starts = layer_starts(pile, layer);
        u64 size = (starts[bin + 1] - starts[bin]) * sizeof *out;
        if (out && size) {
            memcpy(out + count, pile->clues.bytes + starts[bin] * sizeof *out, size);
            store_walked(pile->store, &untrimmed, size + STORE_FAULT);
        }
        count += size / sizeof *out;
    }
    return count;
}

void pile_count(const struct pile *pile, u16 *counts, u32 mask)
{
    const struct clue *clues = (const struct clue *)(const void *)pile->clues.bytes;
    for (u64 i = 0; i < pile->clues.size / sizeof *clues; i++) {
        u16 *count = &counts[clues[i].key >> 1 & mask];
        *count += *count < UINT16_MAX;
    }
}

void pile_clear(struct pile *pile)
{
    area_free(pile->store, &pile->cards);
    area_free(pile->store, &pile->clues);
    area_free(pile->store, &pile->starts);
    drop_kept(pile);
    pile->sizes = NULL;
    pile->request.first_card = 0;
}
