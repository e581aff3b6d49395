/* The pipeline of one unit, a file for each phase. Everything stays on the device between them.
 *
 *   load -> tokenize -> sets -> collapse -> index and plan -> filter and verify -> collect
 *
 * A phase frees the buffers that it uses up. The host waits only for the numbers that size the next
 * buffers. Failures are left in the device's error. */
#ifndef SSJOIN_JOIN_PHASES_H
#define SSJOIN_JOIN_PHASES_H

#include "join/job.h"
#include "join/primitives.h"

#define MAX_UNIT_RECORDS (1U << 27)
#define MAX_UNIT_BYTES ((1U << 31) - (1U << 24)) /* of text, raw or folded */

/* What all phases of a unit use. */
struct pipeline {
    struct worker *worker;
    struct device *device;
    const struct job *job;
    const struct unit *unit;
    u32 records;
    struct buffer *status; /* STATUS_WORDS words */
};

struct pipeline pipeline_start(struct worker *worker, const struct unit *unit);
void pipeline_enter(const struct pipeline *p, enum phase phase);
void read_status(const struct pipeline *p, u32 status[STATUS_WORDS]);

/* ---- load.c ---- */

struct raw_text {
    struct buffer *bytes;
    struct buffer *starts;
    struct buffer *lengths;
    u32 size;
};

/* `sent` and `user` are as in struct upload, for the bytes. By then the rest of `text` is there. */
void load_text(const struct pipeline *p, struct raw_text *text, void (*sent)(void *user, u64 bytes),
               void *user);

/* For each of the unit's records, its entry in `values`, or with NULL, its number in the job. */
struct buffer *load_per_record(const struct pipeline *p, const u32 *values);

/* ---- tokenize.c ---- */

/* Record r has the slots from starts[r] up to starts[r + 1]. */
struct token_slots {
    struct buffer *tokens; /* padded; ids below `ids`, or NONE */
    struct buffer *starts;
    u32 count;
    u32 ids; /* a power of two */
};

/* Loads the text, and starts on it while the rest is still on its way. */
struct token_slots tokenize(const struct pipeline *p);

/* Replaces each token by the id of its pair with its tag, and frees the tags. */
void tag_tokens(const struct pipeline *p, struct token_slots *slots, struct buffer **tags);

/* ---- sets.c ---- */

/* Token slots in which no record has a token twice. */
struct record_sets {
    struct token_slots slots;
    struct buffer *sizes;
    struct buffer *long_starts; /* the scan of count_long */
    u32 long_slots;
    u64 weight; /* for launches whose time grows with the square of a record's slots */
};

struct record_sets make_sets(const struct pipeline *p, struct token_slots slots);

/* The records by size. The k-th is order[k], with sizes[k] rising ranks from quad_starts[k]. */
struct sorted_sets {
    struct buffer *quads;
    struct buffer *quad_starts;
    struct buffer *sizes;
    struct buffer *order;
    u32 quad_count;
    u32 tokens;   /* distinct ones */
    u32 unshared; /* of them */
    u32 largest;
    u32 empty; /* records */
};

struct sorted_sets sort_sets(const struct pipeline *p, struct record_sets *sets);

/* ---- collapse.c ---- */

/* The distinct sets. */
struct collection {
    struct buffer *sets; /* struct set */
    struct buffer *quads;
    struct buffer *rules; /* struct size_rule, by size */
    u32 count;
    u32 tokens;
    u32 unshared;
    u32 mean_size;
    bool has_copies;
    /* Only if matches are kept: the job's records of set s, rising, are those in `members` from
     * member_starts[s] up to member_starts[s + 1]. */
    struct buffer *member_starts;
    struct buffer *members;
};

struct collection collapse(const struct pipeline *p, struct sorted_sets *sorted, bool with_members);

/* ---- index.c ---- */

/* See kernels/index.cl. */
struct index {
    struct buffer *entry_starts; /* by set */
    struct buffer *origins;
    struct buffer *entry_sets;
    struct buffer *entry_tokens;
    struct buffer *ranges;
    struct buffer *slacks;
    struct buffer *signatures;
    struct buffer *tile_columns;
    struct buffer *tile_starts;
    u32 entries;
    u32 tiles;
    u64 work;
    struct plan plan;
};

/* Builds the index that the planner expects to be fastest. */
struct index build_index(const struct pipeline *p, const struct collection *sets);

/* ---- collect.c ---- */

/* Candidates and what verification made of them; see kernels/verify.cl. */
struct verdicts {
    u32 keep;
    u32 capacity;
    struct buffer *candidates;
    struct buffer *overlaps;
    struct buffer *rows;
    struct buffer *totals;
};

/* Gathers matches on the device, and hands them to the sink in large batches. */
struct collector {
    const struct pipeline *p;
    const struct collection *sets;
    struct buffer *matches;
    u32 count;
    u32 capacity;
    u32 most;
    u32 *member_starts; /* host copies, for a sink that takes sets */
    u32 *members;
    u8 *seen;
};

void collect(struct collector *collector, const struct verdicts *verdicts, u32 count);
void collect_finish(struct collector *collector);

/* ---- filter.c ---- */

enum kernel filter_kernel(struct plan plan);

void filter_and_verify(const struct pipeline *p, const struct collection *sets,
                       const struct index *index);

/* ---- unit.c ---- */

/* Each runs a unit and then frees its buffers. False if the device then has an error. */
bool unit_join(struct worker *worker, const struct unit *unit);
bool unit_measure(struct worker *worker, const struct unit *unit); /* fills job->sizes */
bool unit_export(struct worker *worker, const struct unit *unit);  /* SSJOIN_ANSWER_SETS */

#endif
