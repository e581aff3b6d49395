#include "index/change.h"

#include <stdlib.h>

/* Segments are merged once those after one are this many times as large. A record is then copied
 * about log4(n) times, and there are three segments for each of those. */
#define MERGE_RATIO 3
#define LEAST_WEIGHT 1024 /* bytes that a segment counts for */
#define QUOTED_BYTES 80

bool fail_id(ssjoin_error *error, const char *before, struct excerpt id, const char *after)
{
    u64 length = min64(id.length, QUOTED_BYTES);
    while (length && length < id.length && is_continuation(id.bytes[length]))
        length--;
    return error_set(error, SSJOIN_ERROR_INPUT, "%s '%.*s%s'%s", before, (int)length,
                     (const char *)id.bytes, length < id.length ? "..." : "", after);
}

/* One segment in place of those from `first` on. */
static struct version *merge(const struct version *version, u32 first, u64 numbering,
                             struct records records, struct records removed,
                             const struct work *work)
{
    struct text batches = {0};
    struct segment *segment = NULL;
    struct work quiet = {work->allowance, work->pool, NULL, work->error};
    if (version_list_batches(version, first, &batches, work->error))
        segment = version_copy(
            version, records,
            (struct segment_content){.removed = removed,
                                     .batches = {(const u8 *)batches.bytes, batches.length}},
            &quiet);
    free(batches.bytes);
    struct version *merged =
        segment ? version_new(numbering, version->shape, version, first, work->error) : NULL;
    if (merged)
        version_append(merged, segment);
    else
        segment_release(segment);
    return merged;
}

/* The first of the segments that should be merged with all after it. */
static u32 first_to_merge(const struct version *version)
{
    u32 first = version->count - 1 - (version->count == MAX_SEGMENTS);
    u64 after = 0;
    for (u32 i = version->count; i-- > 0;) {
        u64 weight = max64(version->segments[i]->parts.size, LEAST_WEIGHT);
        if (after >= MERGE_RATIO * weight)
            first = i;
        after += weight;
    }
    return first;
}

/* Takes over the segment, which may be NULL after a failure. */
static struct version *extend(const struct version *version, struct segment *segment,
                              const struct work *work)
{
    struct version *longer = segment ? version_new(version->numbering, version->shape, version,
                                                   version->count, work->error)
                                     : NULL;
    if (!longer) {
        segment_release(segment);
        return NULL;
    }
    version_append(longer, segment);
    u32 first = first_to_merge(longer);
    if (first + 1 == longer->count)
        return longer;
    struct record_list removed = {0};
    struct records all = {NULL, longer->firsts[first],
                          version_records(longer) - longer->firsts[first]};
    struct version *merged =
        version_list_removed(longer, first, &removed, work->error)
            ? merge(longer, first, version->numbering, all, records_of(&removed), work)
            : NULL;
    free(removed.ids);
    version_release(longer);
    return merged;
}

struct version *version_remove(const struct version *version, struct record_list *records,
                               const struct work *work)
{
    record_list_sort(records);
    struct segment_content content = {.removed = records_of(records)};
    return extend(version, segment_build(content, version->shape, work), work);
}

static bool find_held(const struct version *version, struct addition addition,
                      struct record_list *held, ssjoin_error *error)
{
    u64 place = 0;
    for (u32 s = 0; version->shape.id_column && version->count && s < addition.source_count; s++) {
        const struct row_source *source = &addition.sources[s];
        for (u32 i = 0; i < source->rows.count; i++, place++) {
            struct excerpt id = source_string(source, version->shape.id_column, i);
            if (!version_find(version, id, held, error))
                return false;
            if (held->count && !addition.replaces) {
                fail_id(error, ID_IS_HELD, id, "");
                return blame(error, 0, place);
            }
        }
    }
    record_list_sort(held);
    return true;
}

static bool check_distinct_ids(struct segment *segment, ssjoin_error *error)
{
    const ssjoin_column *ids = &segment->columns[segment->shape.id_column];
    for (u32 row = 0; segment->shape.id_column && row < segment->entry.count; row++) {
        struct excerpt id = column_excerpt(ids, row);
        struct records rows = {0};
        if (id.length && !segment_id_rows(segment, id, &rows, error))
            return false;
        for (u32 i = 0; i < rows.count && rows.ids[i] < row; i++) {
            if (same_excerpt(id, column_excerpt(ids, rows.ids[i]))) {
                fail_id(error, "an earlier row also has the id", id,
                        ", and an index holds each id once");
                return blame(error, 0, row);
            }
        }
    }
    return true;
}

struct version *version_add(const struct version *version, struct addition addition,
                            const struct work *work)
{
    u64 records = version_records(version);
    for (u32 i = 0; i < addition.source_count; i++)
        records += addition.sources[i].rows.count;
    if (records > SSJOIN_MAX_RECORDS) {
        error_misuse(work->error, "an index can have at most %u records", SSJOIN_MAX_RECORDS);
        return NULL;
    }
    struct record_list held = {0};
    struct segment *segment = NULL;
    if (find_held(version, addition, &held, work->error))
        segment = segment_build((struct segment_content){addition.sources, addition.source_count,
                                                         records_of(&held), addition.batches,
                                                         .only_columns = false},
                                version->shape, work);
    free(held.ids);
    if (segment && !check_distinct_ids(segment, work->error)) {
        segment_release(segment);
        return NULL;
    }
    return extend(version, segment, work);
}

struct version *version_compact(const struct version *version, u64 numbering,
                                const struct work *work)
{
    struct record_list list = {0};
    struct records live;
    struct version *compact =
        version_list_live(version, 0, &list, &live, work->error)
            ? merge(version, 0, version->removed ? numbering : version->numbering, live,
                    (struct records){0}, work)
            : NULL;
    free(list.ids);
    return compact;
}

/* `theirs` without the ids that `base` has and `ours` has removed. */
static struct version *remove_again(const struct version *base, const struct version *ours,
                                    struct version *theirs, const struct work *work)
{
    struct record_list removed = {0};
    struct record_list found = {0};
    bool ok = version_list_removed(ours, 0, &removed, work->error);
    for (u32 i = 0; ok && base->shape.id_column && i < removed.count; i++) {
        struct excerpt id;
        ok = !version_is_live(base, removed.ids[i]) ||
             (version_string(base, base->shape.id_column, removed.ids[i], &id, work->error) &&
              version_find(theirs, id, &found, work->error));
    }
    struct version *next = !ok           ? NULL
                           : found.count ? version_remove(theirs, &found, work)
                                         : version_share(theirs);
    free(removed.ids);
    free(found.ids);
    return next;
}

struct version *version_rebase(const struct version *base, const struct version *ours,
                               struct version *theirs, const struct work *work)
{
    struct record_list list = {0};
    struct records added;
    struct row_source sources[MAX_SEGMENTS];
    struct text batches = {0};
    struct version *next = NULL;
    struct version *thinned = remove_again(base, ours, theirs, work);
    u64 known = 0;
    for (u32 i = 0; i < base->count; i++)
        known += base->segments[i]->entry.batch_bytes;
    if (thinned && version_list_live(ours, version_records(base), &list, &added, work->error) &&
        version_sources(ours, added, sources, work->error) &&
        version_list_batches(ours, 0, &batches, work->error)) {
        struct addition addition = {sources,
                                    ours->count,
                                    false,
                                    {(const u8 *)batches.bytes + known, batches.length - known}};
        next = added.count ? version_add(thinned, addition, work) : version_share(thinned);
    }
    version_release(thinned);
    free(list.ids);
    free(batches.bytes);
    return next;
}
