#include "exec/crowd.h"

#include "exec/attempt.h"

#define LEAST_LOADS 2 /* of the device, from which a piece is worth seeding */
#define OVERLAP 8     /* one part in so many of a stretch is in the next too */
#define CANDIDATES 8  /* a crowd has over one record in so many */

static bool seed(struct worker *worker, struct list rest, u64 most)
{
    struct monitor *monitor = worker->answer->monitor;
    for (bool more = true; more && monitor_ok(monitor);) {
        struct list after = rest;
        struct list stretch = list_take(&after, most / 2, rest.records.count);
        struct unit unit = {.sides[0] = stretch.records};
        mutex_unlock(&monitor->lock);
        enum outcome outcome =
            attempt(worker, &unit, list_bytes(stretch), (struct step){.run = unit_join});
        mutex_lock(&monitor->lock);
        if (outcome == FAILED)
            return give_up(worker, &unit);
        if (outcome == TOO_LARGE && stretch.records.count > 2 &&
            shrink(worker, list_bytes(stretch), &most))
            continue;
        more = after.records.count > 0;
        u32 count = stretch.records.count;
        list_take(&rest, UINT64_MAX, (u32)max64(count - divide_up(count, OVERLAP), 1));
    }
    return monitor_ok(monitor);
}

/* Misra and Gries, 1982: a group with over a ninth of the records stays among the candidates. */
static u32 commonest_group(struct answer *answer, struct records records)
{
    u32 groups[CANDIDATES] = {0};
    u32 counts[CANDIDATES] = {0};
    for (u32 i = 0; i < records.count; i++) {
        u32 group = answer->group_of(answer, record_at(records, i));
        u32 place = CANDIDATES;
        for (u32 k = 0; k < CANDIDATES; k++)
            if (counts[k] ? groups[k] == group : place == CANDIDATES)
                place = k;
        for (u32 k = 0; k < CANDIDATES; k++)
            counts[k] += (k == place) - (place == CANDIDATES);
        if (place < CANDIDATES)
            groups[place] = group;
    }
    u32 best = 0;
    for (u32 k = 1; k < CANDIDATES; k++)
        best = counts[k] > counts[best] ? k : best;
    return groups[best];
}

bool set_crowd_aside(struct piece_queue *queue, const struct piece *piece, struct worker *worker,
                     u64 most)
{
    struct answer *answer = worker->answer;
    struct list all = {piece->unit.sides[0], piece->weights[0]};
    if (!answer->group_of || is_cross(&piece->unit) || list_bytes(all) < LEAST_LOADS * most ||
        !(piece->is_seeded || seed(worker, all, most)))
        return false;
    u32 group = commonest_group(answer, all.records);
    u32 count = 0;
    for (u32 i = 0; i < all.records.count; i++)
        count += answer->group_of(answer, record_at(all.records, i)) == group;
    if (count <= max64(all.records.count / CANDIDATES, 1))
        return false;
    u32 *ids = answer_array(answer, all.records.count, sizeof *ids);
    for (u32 i = 0, next[2] = {count, 0}; ids && i < all.records.count; i++) {
        u32 record = record_at(all.records, i);
        ids[next[answer->group_of(answer, record) == group]++] = record;
    }
    struct list rest =
        ids ? weigh_list(&queue->of, NULL, ids, all.records.count) : (struct list){0};
    if (rest.records.count == 0)
        return false;
    struct list crowd = list_take(&rest, UINT64_MAX, count);
    return queue_around(queue, crowd, rest, piece->unit.share);
}
