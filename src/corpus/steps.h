/* The steps that build a corpus, a file for each. For this folder and its tests.
 *
 *   load -> tokenize -> sets -> rank -> sort -> collapse -> vectors
 *
 * A step frees the buffers that it uses up. The host waits only for the numbers that size the next
 * buffers. Failures are left in the device's error. */
#ifndef SSJOIN_CORPUS_STEPS_H
#define SSJOIN_CORPUS_STEPS_H

#include "corpus/corpus.h"
#include "device/primitives.h"

struct builder {
    struct device *device;
    const struct corpus_request *request;
    u32 records;
    u32 longest;           /* no set will be larger, once there are tokens */
    struct buffer *status; /* STATUS_WORDS words, once the text is loaded */
    struct buffer *blocks; /* by record; NULL without */
    bool exact_ranks;
    struct dictionary dictionary;
    struct buffer *reference_ids; /* for a probe: by its own id */
};

struct builder builder_start(struct device *device, const struct corpus_request *request);
void read_status(const struct builder *builder, u32 status[STATUS_WORDS]);

/* ---- load.c ---- */

struct raw_text load_text(const struct builder *builder);

/* For each record, its entry in `values`, or with NULL, its number in the source. */
struct buffer *load_per_record(const struct builder *builder, const u32 *values);

/* ---- fold.c ---- */

/* Where each of the segments starts in the folded text and in the slots; see fold.cl. */
struct folded {
    struct buffer *offsets;
    u32 segments;
    u64 weight; /* of a segment, for a launch */
};

/* Loads the text. Sets that of the dictionary's spellings, and all of `slots` but the tokens. */
struct folded fold(struct builder *builder, struct slots *slots);

/* ---- tokenize.c ---- */

/* Fills the dictionary's spellings, whose text is freed unless it `keeps_text`. */
struct slots tokenize(struct builder *builder, bool keeps_text);

/* Takes the word at STATUS_BAD_INTEGER, which is 0 if there is none. */
void report_bad_integer(const struct builder *builder, u32 status);

/* Replaces each token by the id of its pair with its tag, in the dictionary's `repeats`. */
void tag_tokens(struct builder *builder, struct slots *slots, struct buffer *tags);

/* The table that the slots' ids are places of. */
struct table *last_table(struct builder *builder);

/* ---- sets.c ---- */

/* Token slots in which no record has a token twice, unless they are bags. */
struct record_sets {
    struct slots slots;
    struct buffer *repeats; /* of bags, by slot: how often its record has had its token before */
    struct buffer *sizes;
    struct buffer *ranks;       /* by id, once they have those */
    struct buffer *weights;     /* likewise */
    struct buffer *long_starts; /* the scan of count_long */
    u32 long_slots;
    u32 ids;
    u32 unranked; /* ranks are below this, or from FIRST_RANK on, */
    u32 ranked;   /* and there are this many of those */
    u64 weight;   /* for launches whose time for a slot may grow with its record's length */
};

struct record_sets make_sets(struct builder *builder, struct slots slots);

/* Takes ranked sets. Sets the corpus's `largest`, and what describe_ranks does. */
struct sorted_records sort_sets(const struct builder *builder, struct record_sets *sets,
                                struct corpus *corpus, u32 *quad_count);

/* ---- texts.c ---- */

/* In place of `tokenize` and `make_sets`. Texts need no ranks. */
struct record_sets read_texts(struct builder *builder);

/* ---- build.c ---- */

/* Gives a size of 0 to the records that lack a block or a trait, and loads the blocks. */
void drop_unmatchable(struct builder *builder, const struct record_sets *sets);

/* One of those two ways, and then that. */
struct record_sets read_records(struct builder *builder);

/* ---- rank.c ---- */

/* By id, the records that have it. */
struct buffer *count_frequencies(struct builder *builder, const struct record_sets *sets);

/* Ranks the ids, rarest first, or for a probe as the reference does. It does not wait for that. */
void rank_tokens(struct builder *builder, struct record_sets *sets);

/* Takes the status after that. Sets the corpus's ranks and any weights. */
void describe_ranks(const struct builder *builder, struct record_sets *sets,
                    const u32 status[STATUS_WORDS], struct corpus *corpus);

/* ---- weights.c ---- */

/* Each id's weight, or 0 if it is not in use. `frequencies` are needed only with no vocabulary. */
struct buffer *weigh_ids(const struct builder *builder, struct buffer *frequencies);

/* Adds the records and their tokens to the request's vocabulary. */
void enrol_tokens(const struct builder *builder, struct buffer *frequencies);

/* ---- collapse.c ---- */

/* Sets the corpus's sets and members. */
void collapse(const struct builder *builder, struct sorted_records *sorted, struct corpus *corpus);

#endif
