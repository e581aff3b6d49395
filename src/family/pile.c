#include "family/pile.h"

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

static void read_after(struct pile *pile, struct device *device, struct buffer *from, u64 size,
                       struct area *area)
{
    if (device_ok(device) && area_reserve(pile->store, area, size, &device->error))
        for (u64 at = 0, step = max64(pile->store->window, STORE_STRIDE); at < size; at += step) {
            buffer_read(device, from, at, min64(size - at, step), area->bytes + area->size + at);
            store_trim(pile->store);
        }
}

void pile_add(struct pile *pile, struct device *device, const struct corpus_request *request,
              u32 *sizes)
{
    struct clues made = corpus_clues(device, request, &pile->request);
    u64 card_bytes = made.card_count * sizeof(struct card);
    u32 starts[(1U << MAX_BIN_BITS) + 1];
    u32 count = bin_count(pile) + 1;
    if (made.card_count > NONE - pile->request.first_card)
        error_set(&device->error, SSJOIN_ERROR_MEMORY,
                  "the input has too many tokens for one run; join it in parts");
    device_enter(device, PHASE_COLLECT);
    if (sizes)
        buffer_read(device, made.sizes, 0, request->records.count * sizeof(u32), sizes);
    buffer_read(device, made.bin_starts, 0, count * sizeof(u32), starts);
    read_after(pile, device, made.cards, card_bytes, &pile->cards);
    read_after(pile, device, made.clues, made.count * sizeof(struct clue), &pile->clues);
    if (!device_ok(device) ||
        !area_reserve(pile->store, &pile->starts, count * sizeof(u64), &device->error))
        return;
    for (u32 bin = 0; bin < count; bin++)
        area_push(pile->store, &pile->starts, clue_count(pile) + starts[bin], &device->error);
    pile->cards.size += card_bytes;
    pile->clues.size += made.count * sizeof(struct clue);
    pile->request.first_card += made.card_count;
}

u64 pile_gather(const struct pile *pile, u32 bin, struct clue *out)
{
    const u64 *starts = area_numbers(&pile->starts);
    u64 count = 0;
    size_t untrimmed = 0;
    for (u64 at = bin; at < pile->starts.size / sizeof(u64); at += bin_count(pile) + 1) {
        u64 size = (starts[at + 1] - starts[at]) * sizeof *out;
        if (out && size) {
            memcpy(out + count, pile->clues.bytes + starts[at] * sizeof *out, size);
            store_walked(pile->store, &untrimmed, size + STORE_FAULT);
        }
        count += size / sizeof *out;
    }
    return count;
}

void pile_count(const struct pile *pile, u16 *counts, u32 mask)
{
    const struct clue *clues = (const struct clue *)(const void *)pile->clues.bytes;
    for (u64 i = 0; i < clue_count(pile); i++) {
        u16 *count = &counts[clues[i].key >> 1 & mask];
        *count += *count < UINT16_MAX;
    }
}

void pile_clear(struct pile *pile)
{
    area_free(pile->store, &pile->cards);
    area_free(pile->store, &pile->clues);
    area_free(pile->store, &pile->starts);
    pile->request.first_card = 0;
}
