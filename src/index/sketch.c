#include "index/sketch.h"

#define AHEAD 16 /* signatures that are fetched before they are needed */

struct sketching {
    const ssjoin_input *input;
    struct tokenization tokenization;
    struct store *store;
    struct signature *signatures; /* by record */
    u32 *sizes;
    struct sketches *sorted;
};

static struct signature sign(const struct bag *bag, bool multiset)
{
    struct signature signature = {{0}};
    for (const struct bag_token *token = bag->tokens; token < bag->tokens + bag->count; token++) {
        for (u64 repeat = multiset ? token->count : 1; repeat > 0; repeat--) {
            u64 bit = mix64(token->key + repeat * 0x9E3779B97F4A7C15U) >> 56;
            signature.words[bit / 64] ^= (u64)1 << bit % 64;
        }
    }
    return signature;
}

static bool sketch_some(void *context, struct work_lane *lane, u64 first, u64 last)
{
    const struct sketching *s = context;
    struct tokenizer *tokenizer = lane->tokenizers;
    for (u64 i = first; i < last; i++) {
        if (!tokenizer_split(tokenizer, s->tokenization.grammar, column_excerpt(&s->input->text, i),
                             lane->error))
            return blame(lane->error, 0, i);
        s->signatures[i] = sign(&tokenizer->bag, s->tokenization.multiset);
        s->sizes[i] =
            (u32)min64(tokenizer_size(tokenizer, s->tokenization.multiset), LARGEST_CLASS);
    }
    return true;
}

static bool sort_some(void *context, struct work_lane *lane, u64 first, u64 last)
{
    const struct sketching *s = context;
    const u32 *order = s->sorted->order;
    (void)lane;
    for (u64 i = first; i < last; i++) {
        if (i + AHEAD < last)
            __builtin_prefetch(&s->signatures[order[i + AHEAD]]);
        s->sorted->signatures[i] = s->signatures[order[i]];
    }
    return true;
}

static void rest(void *context)
{
    const struct sketching *s = context;
    store_trim(s->store);
    if (s->input->trim)
        s->input->trim(s->input->user);
}

void group_by_key(const u32 *keys, u32 count, u32 classes, u32 *starts, u32 *order)
{
    memset(starts, 0, (classes + (size_t)1) * sizeof *starts);
    for (u32 i = 0; i < count; i++)
        starts[keys[i]]++;
    for (u32 key = 0; key < classes; key++)
        starts[key + 1] += starts[key];
    for (u32 i = count; i-- > 0;)
        order[--starts[keys[i]]] = i;
}

u32 classes_for(u64 bytes)
{
    return (u32)min64(bytes * MAX_EXPANSION + SSJOIN_MAX_GRAM, LARGEST_CLASS) + 1;
}

bool sketches_make(struct sketches *sketches, const ssjoin_input *input,
                   struct tokenization tokenization, const struct work *work, double progress)
{
    u32 count = sketches->count = (u32)input->count;
    struct store store = allowance_store(work->allowance);
    struct area area = {0};
    if (!area_reserve(&store, &area, count * (sizeof(struct signature) + sizeof(u32)) + 1,
                      work->error))
        return false;
    struct sketching s = {input, tokenization, &store, (struct signature *)(void *)area.bytes,
                          .sorted = sketches};
    s.sizes = (u32 *)(s.signatures + count);
    u64 bytes = count ? input->text.offsets[count] - input->text.offsets[0] : 0;
    bool made = work_run(
        work, (struct work_loop){count, step_for(count, bytes), sketch_some, &s, rest, progress});
    sketches->classes = 1;
    for (u32 i = 0; made && i < count; i++)
        sketches->classes = (u32)max64(sketches->classes, s.sizes[i] + 1);
    if (made)
        group_by_key(s.sizes, count, sketches->classes, sketches->starts, sketches->order);
    made = made && work_run(work, (struct work_loop){count, 4 * KIB, sort_some, &s, rest, 0});
    area_free(&store, &area);
    return made;
}

u32 sketches_class(const struct sketches *sketches, u32 position)
{
    return (u32)count_up_to(sketches->starts, sketches->classes, position) - 1;
}

struct size_range sketch_partners(struct sketch_bound bound, u32 size)
{
    if (size == 0)
        return (struct size_range){1, 0};
    struct size_range sizes = {size - (u32)min64(size - 1, bound.reach), size + bound.reach};
    if (!compares_texts(bound.rule.measure))
        sizes = partner_sizes(bound.rule, size);
    if (size == LARGEST_CLASS)
        sizes.high = MAX_SET_SIZE;
    return sizes;
}

int sketch_difference(struct sketch_bound bound, u32 a, u32 b)
{
    u32 larger = a > b ? a : b;
    if (larger == LARGEST_CLASS)
        return ANY_DIFFERENCE;
    if (compares_texts(bound.rule.measure))
        return (int)(2 * bound.reach) - (int)(2 * larger - a - b);
    u32 needed = required_overlap(bound.rule, larger, a + b - larger);
    return needed > a + b - larger ? -1 : (int)(a + b - 2 * needed);
}
