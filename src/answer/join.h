/* One unit's corpora on a device, as an answer gets them. */
#ifndef SSJOIN_ANSWER_JOIN_H
#define SSJOIN_ANSWER_JOIN_H

#include "search/search.h"

struct join {
    struct device *device;
    struct search search;       /* that only counts; an answer copies it and adds its own part */
    struct set_table set_table; /* if the answer needs members */
    bool whole;                 /* the run has no other unit */
    bool delivered;             /* rows have left the device, so the unit cannot start again */
    u64 pairs;
};

/* Lists the sets of both of the search's corpora, which have members, as one. */
struct set_table set_table_make(const struct search *search, u32 left_records);

/* Each set in a group of its own; see struct skips. */
struct buffer *groups_new(const struct join *join);

/* A set table's members on the host, with a word for each set. */
struct host_set_table {
    u32 count; /* 0 after a failure */
    u32 *starts;
    u32 *records;
    u32 *words;
    u64 size;
};

/* `words` may be NULL. */
struct host_set_table set_table_download(const struct join *join, struct buffer *words);
void host_set_table_free(struct host_set_table *set_table);

#endif
