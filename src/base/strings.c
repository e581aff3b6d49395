#include "base/strings.h"

#define CHUNK_STRINGS 4096

static u64 make_chunk(void *context, struct chunk chunk)
{
    const struct string_maker *maker = context;
    char *out = maker->bytes ? maker->bytes + chunk.before : NULL;
    u64 length = 0;
    for (u64 row = chunk.first, since_trim = 0; row < chunk.last; row++) {
        size_t size = maker->make(maker->context, row, out ? out + length : NULL);
        length += size;
        if (out)
            maker->offsets[row + 1] = chunk.before + length;
        paging_step(&maker->paging, &since_trim, 2 * size);
    }
    return length;
}

u64 strings_measure(struct string_maker *maker, struct pool *pool, u64 count)
{
    maker->bytes = NULL;
    maker->chunks = chunks_of(maker->paging.trim ? NULL : pool, count, CHUNK_STRINGS);
    return maker->length = chunks_run(&maker->chunks, make_chunk, maker);
}

void strings_write(struct string_maker *maker, u64 *offsets, char *bytes)
{
    maker->offsets = offsets;
    maker->bytes = bytes;
    offsets[0] = 0;
    chunks_run(&maker->chunks, make_chunk, maker);
}

struct paged_output {
    struct paging input;
    struct store *store;
};

static void trim_both(const void *user)
{
    const struct paged_output *both = user;
    if (both->input.trim)
        both->input.trim(both->input.user);
    store_trim(both->store);
}

ssjoin_column strings_make(struct string_maker maker, struct pool *pool, u64 count,
                           struct store *store, struct area *area, ssjoin_error *error)
{
    u64 length = maker.length ? maker.length : strings_measure(&maker, pool, count);
    u64 size = (count + 1) * sizeof(u64) + length + 1;
    u64 *offsets = !area                                    ? store_allocate(store, size, 1, error)
                   : area_reserve(store, area, size, error) ? area_numbers(area)
                                                            : NULL;
    if (!offsets)
        return (ssjoin_column){0};
    /* The input's own trim is only there if the pass has one thread, and the store's takes any. */
    struct paged_output both = {maker.paging, store};
    if (store_trims(store))
        maker.paging = (struct paging){trim_both, &both, max64(maker.paging.stride, STORE_STRIDE),
                                       maker.paging.is_scattered};
    strings_write(&maker, offsets, (char *)(offsets + count + 1));
    return (ssjoin_column){maker.bytes, offsets, 0};
}
