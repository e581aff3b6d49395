#include "index/batch.h"

#include <stdlib.h>

/* `words` of 64 bits follow, with a bit for each row by rising hash; with none, all were added. */
struct batch_head {
    u64 digest;
    u32 rows;
    u32 words;
};

struct hashed_batch {
    const struct row_source *batch;
    u32 width;
    struct store store;
    u64 *hashes;
    u64 digest;
    u32 *order; /* of the rows by rising hash, once it is needed */
};

static bool hash_some(void *context, struct work_lane *lane, u64 first, u64 last)
{
    const struct hashed_batch *h = context;
    (void)lane;
    for (u64 row = first; row < last; row++) {
        for (u32 column = 0; column < h->width; column++) {
            struct excerpt string = column_excerpt(&h->batch->columns[column], row);
            h->hashes[row] = hash_bytes(string.bytes, string.length, h->hashes[row]);
        }
    }
    return true;
}

static void rest(void *context)
{
    struct hashed_batch *h = context;
    store_trim(&h->store);
    row_source_trim(h->batch);
}

static bool hash_rows(struct hashed_batch *h, const struct work *work)
{
    u32 count = h->batch->rows.count;
    const u64 *offsets = h->batch->columns[0].offsets;
    h->store = allowance_store(work->allowance);
    h->hashes = store_allocate(&h->store, count, sizeof(u64), work->error);
    u64 step = step_for(count, count ? offsets[count] - offsets[0] : 0);
    if (!h->hashes || !work_run(work, (struct work_loop){count, step, hash_some, h, rest, 0}))
        return false;
    for (u32 row = 0; row < count; row++)
        h->digest += h->hashes[row];
    return true;
}

/* Equal rows keep their order. Hashes are uniform, so buckets leave little to move. */
static bool order_rows(struct hashed_batch *h, ssjoin_error *error)
{
    u32 count = h->batch->rows.count;
    if (h->order)
        return true;
    h->order = store_allocate(&h->store, 3 * (u64)count + 1, sizeof(u32), error);
    if (!h->order)
        return false;
    u32 *buckets = h->order + count;
    for (u32 row = 0; row < count; row++)
        buckets[row] = (u32)((h->hashes[row] >> 32) * count >> 32);
    group_by_key(buckets, count, count, buckets + count, h->order);
    for (u32 i = 1; i < count; i++) {
        u32 row = h->order[i];
        u32 place = i;
        for (; place > 0 && h->hashes[h->order[place - 1]] > h->hashes[row]; place--)
            h->order[place] = h->order[place - 1];
        h->order[place] = row;
    }
    return true;
}

bool batch_describe(const struct row_source *batch, u32 width, const u8 *chosen, struct text *out,
                    const struct work *work)
{
    u32 count = batch->rows.count;
    struct hashed_batch h = {.batch = batch, .width = width};
    bool ok = hash_rows(&h, work) && (!chosen || order_rows(&h, work->error));
    struct batch_head head = {h.digest, count, chosen ? (u32)divide_up(count, 64) : 0};
    text_add(out, &head, sizeof head);
    for (u64 first = 0; ok && chosen && first < count; first += 64) {
        u64 word = 0;
        for (u64 i = first; i < min64(first + 64, count); i++)
            word |= (u64)has_bit(chosen, h.order[i]) << i % 64;
        text_add(out, &word, sizeof word);
    }
    store_clear(&h.store);
    return ok && (!out->failed || error_no_memory(work->error));
}

/* Sets `chosen` from the latest batch of the segment that has these rows, if there is one. */
static bool find_in(struct segment *segment, struct hashed_batch *h, u8 *chosen, bool *taken,
                    ssjoin_error *error)
{
    u32 count = h->batch->rows.count;
    for (u64 at = segment->parts.batches; at < segment->parts.strings;) {
        const struct batch_head *head = segment_fetch(segment, at, sizeof *head, error);
        if (!head || (head->words && head->words != divide_up(head->rows, 64)))
            return segment_fail(segment, error);
        u64 size = head->words * sizeof(u64);
        at += sizeof *head + size;
        if (head->digest != h->digest || head->rows != count)
            continue;
        const u8 *bits = segment_fetch(segment, at - size, size, error);
        if (!bits || !order_rows(h, error))
            return false;
        memset(chosen, 0, divide_up(count, 8));
        for (u32 i = 0; i < count; i++)
            chosen[h->order[i] / 8] |= (!size || has_bit(bits, i)) << h->order[i] % 8;
        *taken = true;
    }
    return true;
}

/* A batch whose rows have all been removed since may be added again. */
static bool keep_if_held(const struct version *version, const struct row_source *batch,
                         const u8 *chosen, bool *taken, ssjoin_error *error)
{
    struct record_list held = {0};
    bool ok = true;
    *taken = false;
    for (u32 row = 0; ok && !*taken && row < batch->rows.count; row++) {
        struct excerpt id = column_excerpt(&batch->columns[version->shape.id_column], row);
        ok = !has_bit(chosen, row) || version_find(version, id, &held, error);
        *taken = has_bit(chosen, row) && (held.count || id.length == 0);
    }
    free(held.ids);
    return ok;
}

bool batch_find(const struct version *version, const struct row_source *batch, u8 *chosen,
                bool *taken, const struct work *work)
{
    struct hashed_batch h = {.batch = batch, .width = version->shape.width};
    bool ok = hash_rows(&h, work);
    *taken = false;
    for (u32 i = version->count; ok && !*taken && i-- > 0;)
        ok = find_in(version->segments[i], &h, chosen, taken, work->error);
    store_clear(&h.store);
    return ok && (!*taken || !version->shape.id_column ||
                  keep_if_held(version, batch, chosen, taken, work->error));
}
