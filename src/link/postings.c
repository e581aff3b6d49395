#include "link/postings.h"

#include "link/arithmetic.h"

#define MAX_RANGES 256U
#define KEY_SHIFT 40
#define KEY_BITS 24
#define DIGIT_BITS 12
#define LENGTH_STEPS 8 /* in a doubling of a record's weight */

static u32 partition_of(u64 key)
{
    return key % PARTITIONS;
}

static u32 bucket_of(const struct link_postings *postings, u64 key)
{
    return (u32)((key >> KEY_SHIFT) * postings->buckets >> KEY_BITS);
}

static u32 *directory_of(const struct link_postings *postings, u32 partition)
{
    return postings->directory + (u64)partition * (postings->buckets + 1);
}

/* ---- Building ---- */

struct building {
    struct link_postings *postings;
    u32 grain;
    u64 (*places)[PARTITIONS]; /* by range: first its counts, then where its next entries go */
    u64 *spare[LINK_LANES];
};

static u64 length_of(const struct link_records *records, u32 record)
{
    double weight = 1;
    for (u32 column = 0; column < records->columns.count; column++)
        weight += figures_of(records, record)[column].weight;
    return (u64)lesser(LENGTH_STEPS * log_2(weight), UINT8_MAX);
}

/* Counts the entries, or once there is room writes them. */
static void deal_keys(void *context, struct link_range range)
{
    const struct building *b = context;
    const struct link_records *records = b->postings->maker.records;
    u64 *places = b->places[range.first / b->grain];
    u64 *entries = b->postings->entries;
    struct record_keys keys;
    for (u32 record = records->first_right + range.first;
         record < records->first_right + range.last; record++) {
        for (u32 pass = 0; is_original(records, record) && pass < pass_count(records->task->source);
             pass++) {
            make_keys(&b->postings->maker, record, pass, &keys);
            u64 length = length_of(records, record);
            for (u32 i = 0; i < keys.count; i++) {
                u64 place = places[partition_of(keys.hashes[i])]++;
                if (entries)
                    entries[place] =
                        keys.hashes[i] >> KEY_SHIFT << KEY_SHIFT | length << 32 | record;
            }
        }
    }
}

static void sort_by_digit(const u64 *from, u64 *to, u32 count, u32 shift)
{
    u32 places[1U << DIGIT_BITS] = {0};
    for (u32 i = 0; i < count; i++)
        places[(from[i] >> shift) % COUNT_OF(places)]++;
    for (u32 digit = 0, sum = 0; digit < COUNT_OF(places); digit++) {
        sum += places[digit];
        places[digit] = sum - places[digit];
    }
    for (u32 i = 0; i < count; i++)
        to[places[(from[i] >> shift) % COUNT_OF(places)]++] = from[i];
}

static void sort_partitions(void *context, struct link_range range)
{
    const struct building *b = context;
    const struct link_postings *postings = b->postings;
    for (u32 partition = range.first; partition < range.last; partition++) {
        u64 *entries = postings->entries + postings->partitions[partition];
        u32 count = (u32)(postings->partitions[partition + 1] - postings->partitions[partition]);
        u32 *directory = directory_of(postings, partition);
        sort_by_digit(entries, b->spare[range.lane], count, KEY_SHIFT);
        sort_by_digit(b->spare[range.lane], entries, count, KEY_SHIFT + DIGIT_BITS);
        for (u32 i = 0; i < count; i++)
            directory[bucket_of(postings, entries[i]) + 1]++;
        for (u32 bucket = 0; bucket < postings->buckets; bucket++)
            directory[bucket + 1] += directory[bucket];
    }
}

/* Returns the size of the largest partition. */
static u64 place_partitions(const struct building *b)
{
    u64 *starts = b->postings->partitions;
    u64 largest = 0;
    for (u32 partition = 0; partition < PARTITIONS; partition++) {
        u64 place = starts[partition];
        for (u32 range = 0; range < MAX_RANGES; range++) {
            place += b->places[range][partition];
            b->places[range][partition] = place - b->places[range][partition];
        }
        starts[partition + 1] = place;
        largest = max64(largest, place - starts[partition]);
    }
    return largest;
}

static u32 *measure_blocks(const struct link_records *records)
{
    const struct source *source = records->task->source;
    u32 passes = pass_count(source);
    u32 *sizes = link_array(records->task, (source->block_count + (u64)1) * passes, sizeof(u32));
    for (u32 pass = 0; sizes && pass < passes; pass++)
        for (u32 record = 0; record < records->count; record++)
            if (block_in_pass(source, pass, record) != NONE)
                sizes[(u64)block_in_pass(source, pass, record) * passes + pass]++;
    return sizes;
}

bool index_records(const struct link_records *records, const struct link_frequencies *frequencies,
                   u32 budget, struct link_postings *postings)
{
    const struct link_task *task = records->task;
    u32 rights = records->count - records->first_right;
    *postings = (struct link_postings){{records, frequencies, budget / 2, measure_blocks(records)},
                                       .budget = budget};
    struct building b = {postings, rights / MAX_RANGES + 1,
                         .places = link_array(task, MAX_RANGES, sizeof *b.places)};
    struct link_loop loop = {rights, b.grain, 0.05};
    if (!link_for(task, loop, deal_keys, &b))
        return false;
    u64 largest = place_partitions(&b);
    u64 total = postings->partitions[PARTITIONS];
    postings->buckets = (u32)(total / PARTITIONS / 4 + 1);
    postings->entries = link_array(task, total, sizeof(u64));
    postings->directory = link_array(task, PARTITIONS * (postings->buckets + (u64)1), sizeof(u32));
    for (u32 lane = 0; lane < pool_size(task->pool); lane++)
        b.spare[lane] = link_array(task, largest, sizeof(u64));
    link_for(task, loop, deal_keys, &b);
    link_for(task, (struct link_loop){PARTITIONS, 4, 0.03}, sort_partitions, &b);
    for (u32 lane = 0; lane < pool_size(task->pool); lane++)
        store_release(task->store, b.spare[lane]);
    store_release(task->store, b.places);
    return monitor_ok(task->monitor);
}

/* ---- Searching ---- */

struct vote_count {
    u32 record; /* + 1, or 0 in a free slot */
    u32 votes;
};

struct voted {
    u32 slot;
    u32 length;
};

struct ballot {
    u32 slots;
    u32 count;
    struct voted *voted;
    u32 scales[256]; /* by a record's length */
    struct vote_count tallies[];
};

struct ballot *ballot_new(const struct link_postings *postings)
{
    const struct link_records *records = postings->maker.records;
    u64 most = min64((u64)postings->budget * pass_count(records->task->source), records->count);
    u32 slots = (u32)power_of_two_up(8 * most);
    struct ballot *ballot = link_array(records->task, 1,
                                       sizeof *ballot + slots * sizeof(struct vote_count) +
                                           (most + 1) * sizeof(struct voted));
    if (!ballot)
        return NULL;
    ballot->slots = slots;
    ballot->voted = (struct voted *)(ballot->tallies + slots);
    for (u32 length = 0; length < COUNT_OF(ballot->scales); length++)
        ballot->scales[length] = (u32)exp_2(20 - length / (2. * LENGTH_STEPS));
    return ballot;
}

struct key_postings {
    const u64 *first;
    u32 count;
};

/* How many entries have bits under `mask` that are below `limit`. */
static u32 count_below(struct key_postings list, u64 mask, u64 limit)
{
    const u64 *at = list.first;
    for (u32 count = list.count; count > 1;) {
        u32 half = count / 2;
        at += (at[half - 1] & mask) < limit ? half : 0;
        count -= half;
    }
    return (u32)(at - list.first) + (list.count && (*at & mask) < limit);
}

/* Finds the keys' lists that are not empty, and sorts them by length. Returns how many. */
static u32 find_lists(const struct link_postings *postings, const struct record_keys *keys,
                      u32 least, struct key_postings *lists)
{
    const u32 *buckets[MAX_KEYS];
    for (u32 i = 0; i < keys->count; i++) {
        u64 key = keys->hashes[i];
        buckets[i] = directory_of(postings, partition_of(key)) + bucket_of(postings, key);
        __builtin_prefetch(buckets[i]);
    }
    for (u32 i = 0; i < keys->count; i++) {
        const u64 *entries =
            postings->entries + postings->partitions[partition_of(keys->hashes[i])];
        lists[i] = (struct key_postings){entries + buckets[i][0], buckets[i][1] - buckets[i][0]};
        __builtin_prefetch(lists[i].first);
        __builtin_prefetch(entries + buckets[i][1]);
    }
    u32 count = 0;
    for (u32 i = 0; i < keys->count; i++) {
        u64 mask = ~(u64)0 << KEY_SHIFT;
        u64 key = keys->hashes[i] & mask;
        u32 before = count_below(lists[i], mask, key);
        struct key_postings list = {lists[i].first + before,
                                    count_below(lists[i], mask, key + 1) - before};
        if (list.count < least)
            continue;
        u32 place = count++;
        for (; place > 0 && lists[place - 1].count > list.count; place--)
            lists[place] = lists[place - 1];
        lists[place] = list;
    }
    return count;
}

static void vote(struct ballot *ballot, struct key_postings list, u32 votes)
{
    u32 mask = ballot->slots - 1;
    u32 count = ballot->count;
    for (const u64 *entry = list.first; entry < list.first + list.count; entry++) {
        u32 record = (u32)*entry + 1;
        u32 slot = (record * 0x9E3779B1U >> 8) & mask;
        while ((ballot->tallies[slot].record != record) & (ballot->tallies[slot].record != 0))
            slot = (slot + 1) & mask;
        struct vote_count *tally = &ballot->tallies[slot];
        ballot->voted[count] = (struct voted){slot, (u8)(*entry >> 32)};
        count += tally->record == 0;
        *tally = (struct vote_count){record, tally->votes + votes};
    }
    ballot->count = count;
}

static void search_pass(const struct link_postings *postings, struct ballot *ballot, u32 record,
                        u32 pass)
{
    const struct link_records *records = postings->maker.records;
    struct record_keys keys;
    struct key_postings lists[MAX_KEYS];
    make_keys(&postings->maker, record, pass, &keys);
    u32 count = find_lists(postings, &keys, 1 + is_self_link(records), lists);
    u32 budget = postings->budget;
    for (u32 i = 0; i < count && budget > 0; i++) {
        struct key_postings list = lists[i];
        double bits = log_2((records->distinct[1] + 1.) / list.count);
        if (list.count > budget) {
            /* In a crowd, where every list is long, those near the record's row will do. */
            if (ballot->count > MAX_CANDIDATES)
                break;
            u32 before = count_below(list, NONE, record + records->first_right);
            list.first += min64(before - min64(before, budget / 2), list.count - budget);
            list.count = budget;
        }
        vote(ballot, list, (u32)(bits * bits) + 1);
        budget -= list.count;
    }
}

u32 find_candidates(const struct link_postings *postings, struct ballot *ballot, u32 record,
                    u32 candidates[MAX_CANDIDATES])
{
    const struct source *source = postings->maker.records->task->source;
    u64 best[MAX_CANDIDATES + 1] = {0}; /* a score above the record's complement, falling */
    u32 count = 0;
    for (u32 pass = 0; pass < pass_count(source); pass++)
        search_pass(postings, ballot, record, pass);
    for (const struct voted *voted = ballot->voted; voted < ballot->voted + ballot->count;
         voted++) {
        struct vote_count tally = ballot->tallies[voted->slot];
        ballot->tallies[voted->slot] = (struct vote_count){0};
        u64 score = min64((u64)tally.votes * ballot->scales[voted->length], NONE);
        score = score << 32 | (u32) ~(tally.record - 1);
        /* Keys of two blocks may have the same hash. */
        if (score < best[MAX_CANDIDATES - 1] || !may_meet(source, record, tally.record - 1))
            continue;
        u32 place = count;
        for (; place > 0 && best[place - 1] < score; place--)
            best[place] = best[place - 1];
        best[place] = score;
        count += count < MAX_CANDIDATES;
    }
    ballot->count = 0;
    for (u32 i = 0; i < count; i++)
        candidates[i] = ~(u32)best[i];
    return count;
}
