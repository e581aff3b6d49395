#include "index/version.h"

#include <stdlib.h>

#define DENSE_SHARE 16 /* for one row in so many, reading all is faster than reading each */

struct version *version_new(u64 numbering, struct record_shape shape, const struct version *older,
                            u32 count, ssjoin_error *error)
{
    struct version *version = calloc(1, sizeof *version);
    if (!version) {
        error_no_memory(error);
        return NULL;
    }
    version->users = 1;
    version->numbering = numbering;
    version->shape = shape;
    mutex_init(&version->flattening);
    for (u32 i = 0; i < count; i++)
        version_append(version, segment_share(older->segments[i]));
    return version;
}

void version_append(struct version *version, struct segment *segment)
{
    version->firsts[version->count + 1] = version_records(version) + segment->entry.count;
    version->segments[version->count++] = segment;
    version->removed += segment->entry.removed;
    version->string_bytes += segment->entry.string_bytes;
    version->bytes += segment->parts.size;
}

void version_release(struct version *version)
{
    if (!version || --version->users)
        return;
    for (u32 i = 0; i < version->count; i++)
        segment_release(version->segments[i]);
    segment_release(version->flat);
    mutex_destroy(&version->flattening);
    free(version);
}

u32 version_common(const struct version *x, const struct version *y)
{
    u32 count = 0;
    while (count < min64(x->count, y->count) && x->segments[count] == y->segments[count])
        count++;
    return count;
}

bool version_prepare(const struct version *version, ssjoin_error *error)
{
    for (u32 i = 0; i < version->count; i++) {
        struct segment *segment = version->segments[i];
        u32 count = segment->entry.removed;
        if (!segment_fetch_parts(segment, SEGMENT_REMOVED, error))
            return false;
        if (count && segment->removed[count - 1] >= version->firsts[i + 1])
            return segment_fail(segment, error);
    }
    return true;
}

static u32 removed_up_to(const struct version *version, u32 record)
{
    u32 count = 0;
    for (u32 i = 0; version->removed && i < version->count; i++)
        count += (u32)count_up_to(version->segments[i]->removed,
                                  version->segments[i]->entry.removed, record);
    return count;
}

bool version_is_live(const struct version *version, u32 record)
{
    return record < version_records(version) &&
           removed_up_to(version, record) == (record ? removed_up_to(version, record - 1) : 0);
}

u32 version_row(const struct version *version, u32 record)
{
    return record - removed_up_to(version, record);
}

u32 version_record(const struct version *version, u32 row)
{
    u32 low = row;
    for (u32 high = row + version->removed; low < high;) {
        u32 middle = low + (high - low) / 2;
        if (middle >= row + (u64)removed_up_to(version, middle))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

bool version_string(const struct version *version, u32 column, u32 record, struct excerpt *string,
                    ssjoin_error *error)
{
    size_t i = count_up_to(version->firsts, version->count, record) - 1;
    return segment_string(version->segments[i], column, record - version->firsts[i], string, error);
}

bool record_list_add(struct record_list *list, u32 record, ssjoin_error *error)
{
    if (!array_reserve(&list->ids, &list->capacity, list->count + (size_t)1, sizeof *list->ids))
        return error_no_memory(error);
    list->ids[list->count++] = record;
    return true;
}

static int compare_records(const void *first, const void *second)
{
    u32 x = *(const u32 *)first;
    u32 y = *(const u32 *)second;
    return (x > y) - (x < y);
}

void record_list_sort(struct record_list *list)
{
    u32 kept = 0;
    if (list->count)
        qsort(list->ids, list->count, sizeof *list->ids, compare_records);
    for (u32 i = 0; i < list->count; i++)
        if (kept == 0 || list->ids[i] != list->ids[kept - 1])
            list->ids[kept++] = list->ids[i];
    list->count = kept;
}

bool version_find(const struct version *version, struct excerpt id, struct record_list *found,
                  ssjoin_error *error)
{
    for (u32 i = 0; id.length && i < version->count; i++) {
        struct records rows;
        if (!segment_id_rows(version->segments[i], id, &rows, error))
            return false;
        for (u32 k = 0; k < rows.count; k++) {
            struct excerpt other;
            u32 record = version->firsts[i] + rows.ids[k];
            if (!version_string(version, version->shape.id_column, record, &other, error) ||
                (same_excerpt(id, other) && version_is_live(version, record) &&
                 !record_list_add(found, record, error)))
                return false;
        }
    }
    return true;
}

bool version_list_removed(const struct version *version, u32 first, struct record_list *list,
                          ssjoin_error *error)
{
    for (u32 i = first; i < version->count; i++) {
        const struct segment *segment = version->segments[i];
        for (u32 k = 0; k < segment->entry.removed; k++)
            if (!record_list_add(list, segment->removed[k], error))
                return false;
    }
    record_list_sort(list);
    return true;
}

bool version_list_live(const struct version *version, u32 first, struct record_list *list,
                       struct records *live, ssjoin_error *error)
{
    *live = (struct records){NULL, first, version_records(version) - first};
    if (version->removed == 0)
        return true;
    /* Only a record's own segment and later ones can remove it. */
    struct record_list removed = {0};
    bool ok = version_list_removed(
        version, (u32)count_up_to(version->firsts + 1, version->count, first), &removed, error);
    size_t next = first ? count_up_to(removed.ids, removed.count, first - 1) : 0;
    for (u32 record = first; ok && record < version_records(version); record++) {
        if (next < removed.count && removed.ids[next] == record)
            next++;
        else
            ok = record_list_add(list, record, error);
    }
    free(removed.ids);
    *live = records_of(list);
    return ok && (first || list->count == version_rows(version) ||
                  segment_fail(version->segments[0], error));
}

bool version_list_batches(const struct version *version, u32 first, struct text *batches,
                          ssjoin_error *error)
{
    for (u32 i = first; i < version->count; i++) {
        struct segment *segment = version->segments[i];
        u64 size = segment->entry.batch_bytes;
        const void *bytes = segment_fetch(segment, segment->parts.batches, size, error);
        if (!bytes)
            return false;
        text_add(batches, bytes, size);
    }
    return !batches->failed || error_no_memory(error);
}

static bool fetch_rows(struct segment *segment, const struct row_source *source,
                       ssjoin_error *error)
{
    if (source->rows.count > segment->entry.count / DENSE_SHARE)
        return segment_fetch_parts(segment, SEGMENT_COLUMNS, error);
    struct excerpt string;
    for (u32 i = 0; i < source->rows.count; i++)
        for (u32 column = 0; column < segment->shape.width; column++)
            if (!segment_string(segment, column, record_at(source->rows, i) - source->first,
                                &string, error))
                return false;
    return true;
}

bool version_sources(const struct version *version, struct records records,
                     struct row_source sources[MAX_SEGMENTS], ssjoin_error *error)
{
    for (u32 i = 0; i < version->count; i++) {
        struct segment *segment = version->segments[i];
        u32 end = version->firsts[i + 1];
        u32 count = end == 0 || records.count == 0 ? 0
                    : records.ids
                        ? (u32)count_up_to(records.ids + records.first, records.count, end - 1)
                        : (u32)min64(end - min64(end, records.first), records.count);
        ssjoin_input input = segment_input(segment, 0);
        sources[i] = (struct row_source){segment->columns,
                                         {records.ids, records.first, count},
                                         version->firsts[i],
                                         input.trim,
                                         input.user};
        if (!fetch_rows(segment, &sources[i], error))
            return false;
        records.first += count;
        records.count -= count;
    }
    return true;
}

struct segment *version_copy(const struct version *version, struct records records,
                             struct segment_content content, const struct work *work)
{
    struct row_source sources[MAX_SEGMENTS];
    if (!version_sources(version, records, sources, work->error))
        return NULL;
    content.sources = sources;
    content.source_count = version->count;
    struct segment *segment = segment_build(content, version->shape, work);
    if (!segment && work->error->status == SSJOIN_ERROR_INPUT)
        blame(work->error, 1, version_row(version, record_at(records, (u32)work->error->record)));
    return segment;
}

struct segment *version_flat(struct version *version, const struct work *work)
{
    if (version->count == 1 && version->removed == 0)
        return segment_fetch_parts(version->segments[0], SEGMENT_COLUMNS, work->error)
                   ? version->segments[0]
                   : NULL;
    struct record_list list = {0};
    struct records live;
    struct work quiet = {work->allowance, work->pool, NULL, work->error};
    mutex_lock(&version->flattening);
    if (!version->flat && version_list_live(version, 0, &list, &live, work->error))
        version->flat =
            version_copy(version, live, (struct segment_content){.only_columns = true}, &quiet);
    struct segment *flat = version->flat;
    mutex_unlock(&version->flattening);
    free(list.ids);
    return flat;
}

void version_trim(const struct version *version)
{
    for (u32 i = 0; i < version->count; i++)
        store_trim(&version->segments[i]->store);
}
