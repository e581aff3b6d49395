#include "index/shortlist.h"

bool shortlist_start(struct shortlist *list, u32 records, u64 most, ssjoin_error *error)
{
    struct area *marks = &list->marks;
    u64 more = (records / 64 + (u64)1) * sizeof(u64) - marks->size;
    if (!area_reserve(list->store, marks, more, error))
        return false;
    memset(marks->bytes + marks->size, 0, more);
    marks->size += more;
    list->offers = 0;
    list->most = most;
    return true;
}

bool shortlist_finish(struct shortlist *list, struct records *records, ssjoin_error *error)
{
    u64 *marks = area_numbers(&list->marks);
    if (!records ||
        !area_reserve(list->store, &list->ids, (list->offers + 1) * sizeof(u32), error)) {
        memset(marks, 0, list->marks.size);
        return false;
    }
    u32 *ids = (u32 *)(void *)list->ids.bytes;
    u32 count = 0;
    for (u32 word = 0, words = (u32)(list->marks.size / sizeof(u64)); word < words; word++)
        for (; marks[word]; marks[word] &= marks[word] - 1)
            ids[count++] = 64 * word + (u32)__builtin_ctzll(marks[word]);
    *records = (struct records){ids, 0, count};
    return true;
}

void shortlist_free(struct shortlist *list)
{
    area_free(list->store, &list->marks);
    area_free(list->store, &list->ids);
}
