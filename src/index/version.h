/* A version is the index at one moment: a list of segments. It never changes, so a search needs no
 * lock, and a change makes a new one that shares the segments.
 *
 * *Records* are numbered through the segments, removed ones included. *Rows* count only the live
 * ones, and are what users see. */
#ifndef SSJOIN_INDEX_VERSION_H
#define SSJOIN_INDEX_VERSION_H

#include "index/build.h"
#include "platform/thread.h"

struct version {
    atomic_uint users;
    u64 numbering; /* versions with the same one agree on what each record is */
    struct record_shape shape;
    u32 count;
    struct segment *segments[MAX_SEGMENTS];
    u32 firsts[MAX_SEGMENTS + 1]; /* each one's first record, and then the number of records */
    u32 removed;
    u64 string_bytes;
    u64 bytes;

    struct mutex flattening;
    struct segment *flat;
};

static inline u32 version_records(const struct version *version)
{
    return version->firsts[version->count];
}

static inline u32 version_rows(const struct version *version)
{
    return version_records(version) - version->removed;
}

/* With the first `count` segments of `older`, which may be NULL for none. NULL on failure. */
struct version *version_new(u64 numbering, struct record_shape shape, const struct version *older,
                            u32 count, ssjoin_error *error);

/* Only before anyone else has the version. Takes over the caller's use of the segment. */
void version_append(struct version *version, struct segment *segment);

static inline struct version *version_share(struct version *version)
{
    version->users++;
    return version;
}

/* Frees it with its last use. `version` may be NULL. */
void version_release(struct version *version);

/* How many segments both start with. */
u32 version_common(const struct version *x, const struct version *y);

/* Fetches the lists of removed records, which all functions below need. */
bool version_prepare(const struct version *version, ssjoin_error *error);

bool version_is_live(const struct version *version, u32 record);
u32 version_row(const struct version *version, u32 record);
u32 version_record(const struct version *version, u32 row);

bool version_string(const struct version *version, u32 column, u32 record, struct excerpt *string,
                    ssjoin_error *error);

/* A list of records that grows. Start it zeroed, and free `ids`. */
struct record_list {
    u32 *ids;
    size_t capacity;
    u32 count;
};

bool record_list_add(struct record_list *list, u32 record, ssjoin_error *error);
void record_list_sort(struct record_list *list);

static inline struct records records_of(const struct record_list *list)
{
    return (struct records){list->ids, 0, list->count};
}

/* Adds the live records that have this id. An empty one names none. */
bool version_find(const struct version *version, struct excerpt id, struct record_list *found,
                  ssjoin_error *error);

/* Adds the records that the segments from `first` on remove, and sorts the list. */
bool version_list_removed(const struct version *version, u32 first, struct record_list *list,
                          ssjoin_error *error);

/* The live records from `first` on. Any ids are in `list`. */
bool version_list_live(const struct version *version, u32 first, struct record_list *list,
                       struct records *live, ssjoin_error *error);

/* Adds the batches that the segments from `first` on took. */
bool version_list_batches(const struct version *version, u32 first, struct text *batches,
                          ssjoin_error *error);

/* Fetches some rising records, and cuts them into a source for each segment. */
bool version_sources(const struct version *version, struct records records,
                     struct row_source sources[MAX_SEGMENTS], ssjoin_error *error);

/* Builds a segment of those, with the rest of `content`. A bad text is blamed on input 1. */
struct segment *version_copy(const struct version *version, struct records records,
                             struct segment_content content, const struct work *work);

/* The columns of all live records, which last as long as the version. NULL on failure. */
struct segment *version_flat(struct version *version, const struct work *work);

void version_trim(const struct version *version);

#endif
