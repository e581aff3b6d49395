#include "exec/subset.h"

static void *allocate(struct subset *subset, u64 count, size_t size, ssjoin_error *error)
{
    return subset->arrays[subset->array_count++] =
               store_allocate(subset->store, count, size, error);
}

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

static ssjoin_column copy_text(struct subset *subset, const struct source *from,
                               struct records records, struct pool *pool, ssjoin_error *error)
{
    struct copying copying = {from, records};
    ssjoin_column copy = strings_make(
        (struct string_maker){copy_string, &copying, .paging = source_paging(from, true)}, pool,
        records.count, subset->store, error);
    subset->arrays[subset->array_count++] = (void *)copy.offsets;
    return copy;
}

static void copy_blocks(u32 *to, const u32 *from, const struct records sides[2])
{
    for (u32 side = 0; side < 2; side++)
        for (u32 i = 0; i < sides[side].count; i++)
            *to++ = from[record_at(sides[side], i)];
}

static void copy_keys(struct subset *subset, const struct source *from,
                      const struct records sides[2], ssjoin_error *error)
{
    struct source *to = &subset->source;
    u32 *blocks = allocate(subset, (u64)pass_count(from) * to->records, sizeof(u32), error);
    to->key_blocks = allocate(subset, pass_count(from), sizeof(u32 *), error);
    for (u32 pass = 0; blocks && to->key_blocks && pass < pass_count(from); pass++) {
        to->key_blocks[pass] = blocks + (u64)pass * to->records;
        copy_blocks(to->key_blocks[pass], from->any_keys ? from->key_blocks[pass] : from->blocks,
                    sides);
    }
    to->blocks = blocks;
}

bool subset_make(struct subset *subset, const struct answer *base, struct pool *pool,
                 struct records left, const struct records *right)
{
    const struct source *from = base->source;
    const struct records sides[2] = {left, right ? *right : (struct records){0}};
    ssjoin_error *error = &base->monitor->error;
    *subset = (struct subset){.source = {.two_inputs = right != NULL,
                                         .records = left.count + sides[1].count,
                                         .block_count = from->block_count,
                                         .any_keys = from->any_keys,
                                         .untrimmed = from->untrimmed,
                                         .lock = from->lock},
                              .store = base->store};
    for (u32 side = 0; side < (right ? 2U : 1U); side++) {
        ssjoin_input *input = &subset->source.inputs[side];
        *input = (ssjoin_input){sizeof *input, sides[side].count,
                                copy_text(subset, from, sides[side], pool, error),
                                .values = subset->values[side]};
        for (u32 i = 0; i < base->question->options.requirement_count; i++) {
            struct source values = column_source(from, i);
            subset->values[side][i] = copy_text(subset, &values, sides[side], pool, error);
        }
    }
    if (from->blocks || from->any_keys)
        copy_keys(subset, from, sides, error);
    subset->source.copies = base->store->paged ? base->store : NULL;
    return monitor_ok(base->monitor);
}

void subset_free(struct subset *subset)
{
    while (subset->array_count)
        store_release(subset->store, subset->arrays[--subset->array_count]);
}
