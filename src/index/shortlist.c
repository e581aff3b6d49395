#include "index/shortlist.h"

#include <stdlib.h>

#include "platform/thread.h"

void shortlist_start(struct shortlist *list, u64 most)
{
    shortlist_free(list);
    list->most = most;
}

void shortlist_offer(struct shortlist *list, u32 query, u32 record)
{
    while (atomic_flag_test_and_set(&list->busy))
        thread_yield();
    if (list->count < list->most &&
        array_reserve(&list->pairs, &list->capacity, list->count + 1, sizeof *list->pairs))
        list->pairs[list->count++] = (struct keyed){record, query};
    else
        list->overflowed = true;
    atomic_flag_clear(&list->busy);
}

/* Takes the pairs by record. Drops those of removed ones, and turns the others round. */
static bool list_records(struct shortlist *list, const struct version *version, struct keyed *pairs)
{
    struct record_list *records = &list->records;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        struct keyed pair = pairs[i];
        if (records->count == 0 || records->ids[records->count - 1] != pair.key) {
            if (!version_is_live(version, pair.key))
                continue;
            if (!record_list_add(records, pair.key, &(ssjoin_error){0}))
                return false;
        }
        pairs[kept++] = (struct keyed){pair.value, records->count - 1};
    }
    list->count = kept;
    return true;
}

bool shortlist_finish(struct shortlist *list, const struct version *version, struct pool *pool)
{
    size_t room = list->count;
    if (list->overflowed ||
        !array_reserve(&list->pairs, &list->capacity, 2 * room + 1, sizeof *list->pairs))
        return false;
    struct keyed *halves[] = {list->pairs, list->pairs + room};
    struct keyed *pairs =
        sort_keyed(pool, halves[0], halves[1], room, 0, bit_length(version_records(version)));
    if (!list_records(list, version, pairs))
        return false;
    u32 queries = 0;
    for (size_t i = 0; i < list->count; i++)
        queries |= pairs[i].key;
    if (queries)
        pairs = sort_keyed(pool, pairs, halves[pairs == halves[0]], list->count, 0,
                           bit_length(queries));
    memmove(list->pairs, pairs, list->count * sizeof *pairs);
    list->rows = malloc((list->records.count + (size_t)1) * sizeof *list->rows);
    for (u32 i = 0; list->rows && i < list->records.count; i++)
        list->rows[i] = version_row(version, list->records.ids[i]);
    return list->rows != NULL;
}

void shortlist_free(struct shortlist *list)
{
    free(list->pairs);
    free(list->records.ids);
    free(list->rows);
    *list = (struct shortlist){.busy = ATOMIC_FLAG_INIT};
}
