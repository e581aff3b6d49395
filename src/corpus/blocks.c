#include "corpus/blocks.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/text.h"
#include "corpus/key.h"
#include "device/meter.h"

#define CHUNK 4096U      /* records for a thread at a time */
#define ROUND (1U << 20) /* records between looks at progress; fewer if the input is mapped */
#define MAPPED_ROUND 16384
#define AHEAD 16       /* records whose places are fetched together */
#define HARDLY_ANY 100 /* two inputs share hardly any key if it is under one in this many */
#define QUOTED_BYTES 40

struct key_lane {
    struct key keys[AHEAD];
    struct key other;
    ssjoin_error error;
    u32 failed_at;
} __attribute__((aligned(64)));

struct numbering {
    struct source *source;
    struct keying keying;
    _Atomic u64 *table; /* the upper half of a hash and then a record + 1, or 0 */
    u64 size;
    u32 first; /* of the round */
    u32 last;
    struct key_lane lanes[POOL_MAX_THREADS];
};

/* The usual way for two records to have the same keys. */
static bool spelled_alike(const struct numbering *n, u32 x, u32 y)
{
    for (u32 k = 0; k < n->source->inputs[0].key_count + n->keying.with_text; k++) {
        struct excerpt a = key_text(n->source, x, k);
        struct excerpt b = key_text(n->source, y, k);
        if (!same_excerpt(a, b))
            return false;
    }
    return true;
}

/* A record that has the key and stands for all that do. */
static u32 find_holder(struct numbering *n, struct key_lane *lane, u32 record,
                       const struct key *key, u64 hash)
{
    u64 mine = hash << 32 | (record + 1);
    for (u64 place = high_product(hash, n->size);; place = place + 1 < n->size ? place + 1 : 0) {
        u64 held = atomic_load_explicit(&n->table[place], memory_order_relaxed);
        if (held == 0 && atomic_compare_exchange_strong(&n->table[place], &held, mine))
            return record;
        u32 holder = (u32)held - 1;
        if (held >> 32 == mine >> 32 &&
            (spelled_alike(n, record, holder) ||
             (key_read(&lane->other, n->source, holder, n->keying, &lane->error) &&
              same_excerpt((struct excerpt){key->bytes, key->length},
                           (struct excerpt){lane->other.bytes, lane->other.length}))))
            return holder;
    }
}

static void find_some_holders(struct numbering *n, struct key_lane *lane, u32 first, u32 count,
                              u32 chunk_start)
{
    u32 *holders = n->source->blocks;
    u64 hashes[AHEAD];
    bool repeats[AHEAD];
    for (u32 i = 0; i < count; i++) {
        struct key *key = &lane->keys[i];
        repeats[i] = first + i > chunk_start && spelled_alike(n, first + i, first + i - 1);
        if (repeats[i])
            continue;
        lane->failed_at = first + i;
        if (!key_read(key, n->source, first + i, n->keying, &lane->error))
            return;
        hashes[i] = hash_bytes(key->bytes, key->length, 0);
        __builtin_prefetch(&n->table[high_product(hashes[i], n->size)]);
    }
    for (u32 i = 0; i < count; i++)
        holders[first + i] = repeats[i] ? holders[first + i - 1]
                             : lane->keys[i].length
                                 ? find_holder(n, lane, first + i, &lane->keys[i], hashes[i])
                                 : NONE;
}

static void find_holders(void *numbering, size_t chunk, size_t lane_number)
{
    struct numbering *n = numbering;
    struct key_lane *lane = &n->lanes[lane_number];
    u32 start = n->first + (u32)chunk * CHUNK;
    u32 end = (u32)min64(start + (u64)CHUNK, n->last);
    for (u32 first = start; first < end && lane->error.status == SSJOIN_OK; first += AHEAD)
        find_some_holders(n, lane, first, (u32)min64(AHEAD, end - first), start);
}

/* Reports the earliest record's failure, as one thread would. */
static bool run_round(struct numbering *n, struct pool *pool, struct monitor *monitor)
{
    pool_run_lanes(pool, POOL_MAX_THREADS, divide_up(n->last - n->first, CHUNK), find_holders, n);
    const struct key_lane *failed = NULL;
    for (const struct key_lane *lane = n->lanes; lane < n->lanes + POOL_MAX_THREADS; lane++)
        if (lane->error.status != SSJOIN_OK && (!failed || lane->failed_at < failed->failed_at))
            failed = lane;
    source_trim(n->source);
    return failed ? error_copy(&monitor->error, &failed->error)
                  : monitor_advance(monitor, phase_names[PHASE_PARTITION], 0);
}

/* Numbers the blocks of some records by their first, whichever thread found its holder. */
static void renumber(struct source *source, u32 first, u32 last, u64 *empty_keys)
{
    u32 *blocks = source->blocks;
    u32 count = source->block_count;
    u64 empty = 0;
    for (u32 record = first; record < last; record++) {
        u32 holder = blocks[record];
        if (holder == NONE) {
            empty++;
            continue;
        }
        /* A holder that is still to come points to its block's first. */
        if (holder > record)
            holder = blocks[holder] = (u32)min64(blocks[holder], record);
        blocks[record] = holder == record ? count++ : blocks[holder];
    }
    source->block_count = count;
    *empty_keys += empty;
}

static void quote_keys(struct text *text, const struct source *source, u32 record)
{
    for (u32 k = 0; k < source->inputs[0].key_count; k++) {
        struct excerpt key = key_text(source, record, k);
        u64 length = min64(key.length, QUOTED_BYTES);
        while (length < key.length && (key.bytes[length] & 0xC0) == 0x80)
            length--;
        text_add(text, k ? ", '" : "'", k ? 3 : 1);
        for (u64 i = 0; i < length; i++)
            text_add(text, key.bytes[i] < ' ' ? (const u8 *)" " : &key.bytes[i], 1);
        text_format(text, "%s'", length < key.length ? "..." : "");
    }
}

/* Dates and codes that are spelled two ways never meet, and we do not guess at spellings. `shared`
 * is zeroed, with a byte for each block. */
static void compare_inputs(const struct source *source, u32 left_blocks, u8 *shared,
                           const struct messenger *user)
{
    u64 common = 0;
    u32 examples[2] = {NONE, NONE};
    for (u32 record = source->records; record-- > 0;) {
        u32 block = source->blocks[record];
        bool right = record >= left_records(source);
        if (block != NONE && right && block < left_blocks) {
            common += !shared[block];
            shared[block] = true;
        } else if (block != NONE && !shared[block]) {
            examples[right] = record;
        }
    }
    u64 fewer = min64(left_blocks, source->block_count - left_blocks + common);
    if (common * HARDLY_ANY >= fewer)
        return;
    struct text text = {0};
    if (common)
        text_format(&text, "the two inputs share only %" PRIu64 " of %" PRIu64 " block keys",
                    common, fewer);
    else
        text_format(&text, source->any_keys
                               ? "one of the block keys never agrees between the two inputs"
                               : "the two inputs share no block key, so nothing can match");
    for (u32 side = 0; side < 2; side++) {
        text_format(&text, side ? " and the right has " : ": the left has ");
        quote_keys(&text, source, examples[side]);
    }
    if (!text.failed)
        message(user, SSJOIN_MESSAGE_WARNING, "%s", text.bytes);
    free(text.bytes);
}

static bool number_keys(struct source *source, struct keying keying, struct store *store,
                        struct pool *pool, struct monitor *monitor, u64 *empty_keys)
{
    struct numbering n = {
        .source = source, .keying = keying, .size = source->records * (u64)4 / 3 + 1};
    source->blocks = store_allocate(store, source->records, sizeof(u32), &monitor->error);
    void *table = store_allocate(store, n.size, sizeof(u64), &monitor->error);
    n.table = table;
    bool ok = source->blocks && table;
    for (; ok && n.first < source->records; n.first = n.last) {
        n.last =
            (u32)min64(n.first + (u64)(is_mapped(source) ? MAPPED_ROUND : ROUND), source->records);
        ok = run_round(&n, pool, monitor);
    }
    if (ok) {
        source->block_count = 0;
        renumber(source, 0, left_records(source), empty_keys);
        u32 left_blocks = source->block_count;
        renumber(source, left_records(source), source->records,
                 source->indexed ? &(u64){0} : empty_keys);
        if (source->two_inputs && !keying.with_text && !source->right_rows)
            compare_inputs(source, left_blocks, memset(table, 0, source->block_count),
                           &monitor->messenger);
    }
    store_release(store, table);
    for (struct key_lane *lane = n.lanes; lane < n.lanes + POOL_MAX_THREADS; lane++) {
        for (u32 i = 0; i < AHEAD; i++)
            free(lane->keys[i].bytes);
        free(lane->other.bytes);
    }
    return ok;
}

bool number_blocks(struct source *source, u32 fold, struct store *store, struct pool *pool,
                   struct monitor *monitor, u64 *empty_keys)
{
    return source->inputs[0].key_count == 0 ||
           number_keys(source, (struct keying){fold, false}, store, pool, monitor, empty_keys);
}

bool number_each_key(struct source *source, u32 fold, struct store *store, struct pool *pool,
                     struct monitor *monitor, u64 *empty_keys)
{
    source->any_keys = source->inputs[0].key_count;
    source->key_blocks = store_allocate(store, source->any_keys, sizeof(u32 *), &monitor->error);
    for (u32 key = 0; monitor_ok(monitor) && key < source->any_keys; key++) {
        struct source one = *source;
        for (u32 side = 0; side < (source->two_inputs ? 2U : 1U); side++) {
            one.inputs[side].keys += key;
            one.inputs[side].key_count = 1;
        }
        number_blocks(&one, fold, store, pool, monitor, &(u64){0});
        source->key_blocks[key] = one.blocks;
        source->block_count = (u32)max64(source->block_count, one.block_count);
    }
    for (u32 record = 0; monitor_ok(monitor) && record < source->records; record++) {
        u32 all = NONE;
        for (u32 key = 0; key < source->any_keys; key++)
            all &= source->key_blocks[key][record];
        *empty_keys += all == NONE && (record < left_records(source) || !source->indexed);
    }
    return monitor_ok(monitor);
}

bool number_copies(struct source *source, u32 fold, struct store *store, struct pool *pool,
                   struct monitor *monitor)
{
    u64 empty = 0;
    return number_keys(source, (struct keying){fold, true}, store, pool, monitor, &empty);
}
