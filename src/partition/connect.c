/* A thread takes a bin at a time, sorts its fingerprints by key, and tests the sketches of each
 * key. */
#include "partition/connect.h"

#include "base/forest.h"
#include "base/sort.h"

#define SPARE_BITS 6 /* that are sorted by, beyond those that the number of fingerprints takes */
#define AHEAD 16     /* sketches that are fetched before they are needed */
#define STEPS 32     /* in which progress is shown */

/* A sketch that leads, at hand. */
struct lead {
    struct sketch sketch;
    u32 place;
    u32 next_group; /* where the leads start that this one is not connected to */
};

struct lane {
    struct keyed *fingerprints[2]; /* each with its sketch as the value */
    struct lead leads[HOST_LEADS];
    u64 tests;
    size_t untrimmed;
};

struct shared {
    const struct connecting *connecting;
    const struct sketch *sketches;
    struct fingerprint_rule rule;
    struct lane *lanes;
    u32 first_bin;
};

COUNTS_BITS static inline bool may_match(const struct shared *s, const struct lead *x,
                                         const struct lead *y)
{
    u32 *parents = s->connecting->parents;
    return heads_agree(s->rule, x->sketch, y->sketch) &&
           (forest_root(parents, x->sketch.record) == forest_root(parents, y->sketch.record) ||
            wide_agree(s->rule, &s->sketches[x->place], &s->sketches[y->place]));
}

/* ---- One key ---- */

/* Orders the leads by the groups that they form. None is tested against its own group. */
COUNTS_BITS static void group_leads(const struct shared *s, struct lane *lane, u32 count)
{
    struct lead *leads = lane->leads;
    for (u32 first = 0, end = 1; first < count; first = end++) {
        for (u32 i = first; i < end; i++) {
            struct lead lead = leads[i];
            lane->tests += count - end;
            for (u32 j = end; j < count; j++) {
                if (!may_match(s, &lead, &leads[j]))
                    continue;
                struct lead found = leads[j];
                forest_unite(s->connecting->parents, lead.sketch.record, found.sketch.record);
                leads[j] = leads[end];
                leads[end++] = found;
            }
        }
        for (u32 i = first; i < end; i++)
            leads[i].next_group = end;
    }
}

COUNTS_BITS static void connect_key(const struct shared *s, struct lane *lane,
                                    const struct keyed *fingerprints, u64 count)
{
    u32 *parents = s->connecting->parents;
    u32 leads = 0;
    for (u64 i = 0; i < count; i++) {
        if (!(fingerprints[i].key & 1))
            continue;
        if (leads == min64(s->connecting->most_leads, HOST_LEADS)) {
            for (u64 j = 1; j < count; j++)
                forest_unite(parents, s->sketches[fingerprints[0].value].record,
                             s->sketches[fingerprints[j].value].record);
            return;
        }
        lane->leads[leads++] =
            (struct lead){s->sketches[fingerprints[i].value], fingerprints[i].value, 0};
    }
    group_leads(s, lane, leads);
    for (u64 i = 0; i < count && leads < count; i++) {
        if (fingerprints[i].key & 1)
            continue;
        struct lead guest = {s->sketches[fingerprints[i].value], fingerprints[i].value, 0};
        u32 tests = 0;
        for (u32 j = 0; j < leads; tests++) {
            if (!may_match(s, &guest, &lane->leads[j++]))
                continue;
            forest_unite(parents, guest.sketch.record, lane->leads[j - 1].sketch.record);
            j = lane->leads[j - 1].next_group;
        }
        lane->tests += tests;
    }
}

/* ---- One bin ---- */

static u64 key_end(const struct keyed *fingerprints, u64 first, u64 count, u32 shift)
{
    u64 end = first + 1;
    while (end < count && (fingerprints[end].key ^ fingerprints[first].key) >> shift == 0)
        end++;
    return end;
}

/* Keeps the keys that have several fingerprints, of which one leads. Returns how many fingerprints
 * are left. */
static u64 drop_singletons(struct keyed *fingerprints, u64 count, u32 shift)
{
    u64 kept = 0;
    for (u64 first = 0, end; first < count; first = end) {
        u32 leads = 0;
        end = key_end(fingerprints, first, count, shift);
        for (u64 i = first; i < end; i++) {
            leads |= fingerprints[i].key;
            fingerprints[kept + i - first] = fingerprints[i];
        }
        kept += end - first > 1 && leads & 1 ? end - first : 0;
    }
    return kept;
}

static void connect_bin(void *context, size_t item, size_t lane_number)
{
    const struct shared *s = context;
    const struct spool *spool = s->connecting->spool;
    struct lane *lane = &s->lanes[lane_number];
    u64 count = spool_gather(spool, s->first_bin + (u32)item, lane->fingerprints[0]);
    u32 bits = (u32)min64(bit_length(count) + SPARE_BITS, 31);
    struct keyed *fingerprints =
        sort_keyed(NULL, lane->fingerprints[0], lane->fingerprints[1], count, 32 - bits, 32);
    count = drop_singletons(fingerprints, count, 32 - bits);
    for (u64 first = 0, fetched = 0, end; first < count; first = end) {
        end = key_end(fingerprints, first, count, 32 - bits);
        for (; fetched < min64(end + AHEAD, count); fetched++)
            __builtin_prefetch(&s->sketches[fingerprints[fetched].value]);
        connect_key(s, lane, fingerprints + first, end - first);
        store_walked(spool->store, &lane->untrimmed,
                     (end - first) * (spool->sketches.paged ? STORE_FAULT : sizeof *fingerprints));
    }
}

bool connect_on_host(struct connecting *connecting, struct pool *pool, struct monitor *monitor)
{
    const struct spool *spool = connecting->spool;
    forest_start(connecting->parents, connecting->records);
    u32 bins = bin_count(spool);
    u64 lanes = min64(pool_size(pool), bins);
    u64 largest = 0;
    for (u32 bin = 0; bin < bins; bin++)
        largest = max64(largest, spool_gather(spool, bin, NULL));
    struct shared s = {
        connecting, (const struct sketch *)(const void *)spool->sketches.bytes, spool->request.rule,
        .lanes = store_allocate(spool->store, lanes, sizeof(struct lane), &monitor->error)};
    struct keyed *room =
        store_allocate(spool->store, 2 * lanes * largest, sizeof *room, &monitor->error);
    for (u64 i = 0; s.lanes && room && i < 2 * lanes; i++)
        s.lanes[i / 2].fingerprints[i % 2] = room + i * largest;
    for (u64 step = max64(bins / STEPS, 4 * lanes); s.first_bin < bins && monitor_ok(monitor);) {
        u32 some = (u32)min64(step, bins - s.first_bin);
        pool_run_lanes(pool, lanes, some, connect_bin, &s);
        s.first_bin += some;
        monitor_advance(monitor, phase_names[PHASE_PARTITION], connecting->share * some / bins);
    }
    for (u64 i = 0; s.lanes && i < lanes; i++)
        connecting->tests += s.lanes[i].tests;
    forest_flatten(connecting->parents, connecting->records);
    store_release(spool->store, room);
    store_release(spool->store, s.lanes);
    return monitor_ok(monitor);
}
