#include "exec/subset.h"

struct copying {
    const struct source *from;
    struct records records;
};

static size_t copy_string(const void *context, u64 row, char *out)
{
    const struct copying *c = context;
    struct excerpt string = record_text(c->from, record_at(c->records, (u32)row));
    return put_string((struct span){(const char *)string.bytes, string.length}, out);
}

static ssjoin_column copy_text(struct area *area, const struct answer *base, struct copying copying,
                               struct pool *pool)
{
    return strings_make(
        (struct string_maker){copy_string, &copying, .paging = source_paging(copying.from, true)},
        pool, copying.records.count, base->store, area, &base->monitor->error);
}

static void copy_blocks(u32 *to, const u32 *from, const struct records sides[2])
{
    for (u32 side = 0; side < 2; side++)
        for (u32 i = 0; i < sides[side].count; i++)
            *to++ = from[record_at(sides[side], i)];
}

static void copy_keys(struct subset *subset, const struct answer *base,
                      const struct records sides[2])
{
    const struct source *from = base->source;
    struct source *to = &subset->source;
    u32 passes = pass_count(from);
    if (!area_reserve(base->store, &subset->keys,
                      passes * (sizeof(u32 *) + (u64)to->records * sizeof(u32)),
                      &base->monitor->error))
        return;
    to->key_blocks = (void *)subset->keys.bytes;
    to->blocks = (void *)(to->key_blocks + passes);
    for (u32 pass = 0; pass < passes; pass++) {
        to->key_blocks[pass] = to->blocks + (u64)pass * to->records;
        copy_blocks(to->key_blocks[pass], from->any_keys ? from->key_blocks[pass] : from->blocks,
                    sides);
    }
}

bool subset_make(struct subset *subset, const struct answer *base, struct pool *pool,
                 struct records left, const struct records *right)
{
    const struct source *from = base->source;
    const struct records sides[2] = {left, right ? *right : (struct records){0}};
    subset->source = (struct source){.two_inputs = right != NULL,
                                     .records = left.count + sides[1].count,
                                     .block_count = from->block_count,
                                     .any_keys = from->any_keys,
                                     .untrimmed = from->untrimmed,
                                     .lock = from->lock};
    for (u32 side = 0; side < (right ? 2U : 1U); side++) {
        struct area *areas = subset->columns[side];
        subset->source.inputs[side] =
            (ssjoin_input){sizeof(ssjoin_input), sides[side].count,
                           copy_text(areas, base, (struct copying){from, sides[side]}, pool),
                           .values = subset->values[side]};
        for (u32 i = 0; i < base->question->options.requirement_count; i++) {
            struct source values = column_source(from, i);
            subset->values[side][i] =
                copy_text(&areas[1 + i], base, (struct copying){&values, sides[side]}, pool);
        }
    }
    if (from->blocks || from->any_keys)
        copy_keys(subset, base, sides);
    subset->source.copies = base->store->paged ? base->store : NULL;
    return monitor_ok(base->monitor);
}

void subset_free(struct subset *subset, struct store *store)
{
    for (u32 side = 0; side < 2; side++)
        for (size_t i = 0; i < COUNT_OF(subset->columns[side]); i++)
            area_free(store, &subset->columns[side][i]);
    area_free(store, &subset->keys);
}
