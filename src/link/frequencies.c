#include "link/frequencies.h"

#define GRAIN 2048U
#define PENDING 4096U /* a lane's own counters, which keep threads off those of common words */
#define PAGE 128U     /* trigrams */
#define QUEUED 16U

struct held_count {
    u32 *counter;
    u32 count;
};

struct counting_lane {
    struct {
        u32 count;
        u32 latest; /* record + 1 */
    } * trigrams;
    struct held_count pending[PENDING];
    struct held_count queue[QUEUED]; /* whose counters are being fetched */
    u32 queued;
    u32 present[MAX_COLUMNS];
    bool has_page[TRIGRAMS / PAGE]; /* so that most of `trigrams` is never touched */
};

struct counting {
    const struct link_records *records;
    struct link_frequencies *frequencies;
    struct counting_lane *lanes;
    u32 lane_count;
};

static void settle(struct held_count pending)
{
    if (pending.count)
        __atomic_fetch_add(pending.counter, pending.count, __ATOMIC_RELAXED);
}

static void count_hash(const struct counting *c, struct counting_lane *lane, u64 hash)
{
    u32 *counter = counter_of(c->frequencies, hash);
    struct held_count *pending = &lane->pending[mix64(hash) % PENDING];
    if (pending->counter != counter) {
        struct held_count *queued = &lane->queue[lane->queued++ % QUEUED];
        settle(*queued);
        *queued = *pending;
        __builtin_prefetch(queued->counter, 1);
        *pending = (struct held_count){counter, 0};
    }
    pending->count++;
}

static void count_record(const struct counting *c, struct counting_lane *lane, u32 record)
{
    const u8 *at = values_of(c->records, record);
    for (u32 column = 0; column < c->records->columns.count; column++, at++) {
        if (*at == SYMBOL_END)
            continue;
        lane->present[column]++;
        count_hash(c, lane, hash_value(at, column));
        struct tokens t = tokens_of(at);
        while (next_token(&t)) {
            lane->trigrams[t.trigram].count += lane->trigrams[t.trigram].latest != record + 1;
            lane->trigrams[t.trigram].latest = record + 1;
            lane->has_page[t.trigram / PAGE] = true;
            if (t.is_word)
                count_hash(c, lane, t.word);
        }
        at = t.at;
    }
}

static void count_records(void *context, struct link_range range)
{
    const struct counting *c = context;
    for (u32 record = range.first; record < range.last; record++)
        if (is_original(c->records, record))
            count_record(c, &c->lanes[range.lane], record);
}

static void weigh_trigrams(void *context, struct link_range pages)
{
    const struct counting *c = context;
    u32 *counts = c->frequencies->trigrams;
    for (u32 page = pages.first; page < pages.last; page++) {
        bool is_used = false;
        for (const struct counting_lane *lane = c->lanes; lane < c->lanes + c->lane_count; lane++) {
            is_used |= lane->has_page[page];
            for (u32 i = 0; lane->has_page[page] && i < PAGE; i++)
                counts[page * PAGE + i] += lane->trigrams[page * PAGE + i].count;
        }
        for (u32 i = page * PAGE; is_used && i < (page + 1) * PAGE; i++)
            c->frequencies->weights[i] = token_weight(c->frequencies, counts[i]);
    }
}

static void close_lanes(struct counting *c)
{
    for (const struct counting_lane *lane = c->lanes; lane < c->lanes + c->lane_count; lane++) {
        for (u32 i = 0; i < PENDING; i++)
            settle(lane->pending[i]);
        for (u32 i = 0; i < QUEUED; i++)
            settle(lane->queue[i]);
        for (u32 column = 0; column < MAX_COLUMNS; column++)
            c->frequencies->present[column] += lane->present[column];
        store_release(c->records->task->store, lane->trigrams);
    }
}

bool count_link_tokens(const struct link_records *records, struct link_frequencies *frequencies)
{
    const struct link_task *task = records->task;
    struct counting c = {records, frequencies, .lane_count = pool_size(task->pool)};
    u64 originals = records->distinct[0] + (is_self_link(records) ? 0 : records->distinct[1]);
    *frequencies = (struct link_frequencies){.originals = (double)originals};
    frequencies->hashed_size = MIB + 2 * originals * (records->columns.count + 1);
    frequencies->hashed = link_array(task, frequencies->hashed_size, sizeof(u32));
    frequencies->trigrams = link_array(task, TRIGRAMS, sizeof(u32));
    frequencies->weights = link_array(task, TRIGRAMS, sizeof(float));
    c.lanes = link_array(task, c.lane_count, sizeof *c.lanes);
    for (u32 i = 0; c.lanes && i < c.lane_count; i++)
        c.lanes[i].trigrams = link_array(task, TRIGRAMS, sizeof *c.lanes->trigrams);
    if (!link_for(task, (struct link_loop){records->count, GRAIN, 0.05}, count_records, &c))
        return false;
    link_for(task, (struct link_loop){TRIGRAMS / PAGE, PAGE, 0}, weigh_trigrams, &c);
    close_lanes(&c);
    store_release(task->store, c.lanes);
    return monitor_ok(task->monitor);
}

void release_frequencies(const struct link_task *task, const struct link_frequencies *frequencies)
{
    store_release(task->store, frequencies->hashed);
    store_release(task->store, frequencies->trigrams);
    store_release(task->store, frequencies->weights);
}
