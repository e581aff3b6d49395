/* libssjoin: exact set-similarity joins on OpenCL devices.
 *
 * Open a context once, then call ssjoin_run for each join.
 *
 * Compatibility. A struct that starts with `struct_size` may grow at its end: zero it and set
 * that field to its sizeof. Zero is the default of every other field. Structs that the library
 * hands out by pointer (device, batch, progress, summary, info) may grow too, and enums may gain
 * values.
 *
 * Threads. A context runs one call at a time; separate contexts are independent. Callbacks never
 * run concurrently, but on a context with several devices they may run on a library thread. A
 * callback must not use the context that called it. After fork(), a child whose parent has used a
 * device gets errors.
 *
 * The library never prints, exits or handles signals. Records and devices count from 0. */
#ifndef SSJOIN_H
#define SSJOIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SSJOIN_VERSION "1.0.0"

#if defined(_WIN32) && defined(SSJOIN_BUILDING)
#define SSJOIN_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define SSJOIN_API __attribute__((visibility("default")))
#else
#define SSJOIN_API
#endif

/* Limits. Beyond them a call fails at once. Later releases may raise them. */
#define SSJOIN_MAX_RECORD_BYTES 67108864U /* 64 MiB */
#define SSJOIN_MAX_RECORDS 4000000000U    /* both inputs together */
#define SSJOIN_MAX_GRAM 64U               /* `qgram` and `shingle` */
#define SSJOIN_MAX_EDIT_LENGTH 20000U     /* folded characters, under a measure of texts */
#define SSJOIN_MAX_REQUIREMENTS 16U

/* The version of the library that is loaded, as SSJOIN_VERSION. */
SSJOIN_API const char *ssjoin_version(void);

/* ---- Errors ---- */

typedef enum ssjoin_status {
    SSJOIN_OK = 0,
    SSJOIN_ERROR_ARGUMENT = 1,  /* a bad option, or a device number that does not exist */
    SSJOIN_ERROR_INPUT = 2,     /* a bad record; `input` and `record` say which */
    SSJOIN_ERROR_NO_DRIVER = 3, /* no OpenCL device; the message says what to install */
    SSJOIN_ERROR_DEVICE = 4,    /* the driver failed, or the device gave a wrong known answer */
    SSJOIN_ERROR_MEMORY = 5,    /* host or device memory ran out */
    SSJOIN_ERROR_IO = 6,        /* a temporary file or an index could not be written or read */
    SSJOIN_CANCELLED = 7,       /* a callback returned non-zero */
    SSJOIN_ERROR_TYPE = 8       /* a query has a column of a type that it cannot use so */
} ssjoin_status;

/* Filled by a call that fails. Every `error` argument may be NULL. */
typedef struct ssjoin_error {
    ssjoin_status status;
    uint32_t input;     /* SSJOIN_ERROR_INPUT: 0 for left, 1 for right */
    uint64_t record;    /* SSJOIN_ERROR_INPUT: the record, which the message does not repeat */
    char message[2032]; /* for people; no final newline; may quote the input's bytes */
} ssjoin_error;

typedef enum ssjoin_message_kind {
    SSJOIN_MESSAGE_WARNING = 0, /* the user should see it, and the call goes on */
    SSJOIN_MESSAGE_STATUS = 1,  /* a slow step begins, such as the first build of the kernels */
    SSJOIN_MESSAGE_REPORT = 2   /* a line of a report that was asked for */
} ssjoin_message_kind;

/* `text` is one line without its newline, valid during the call. */
typedef void ssjoin_message_fn(void *user, ssjoin_message_kind kind, const char *text);

/* ---- Devices and contexts ---- */

typedef struct ssjoin_device {
    uint32_t index;  /* across platforms, in the order of `clinfo -l` */
    bool is_default; /* the best GPU, else the CPU */
    const char *name;
    const char *type; /* "gpu", "cpu" or "other" */
    const char *vendor;
    const char *platform;
    const char *driver;
    uint32_t compute_units;
    uint64_t memory; /* bytes */
} ssjoin_device;

typedef void ssjoin_device_fn(void *user, const ssjoin_device *device);

/* Calls `on_device` for each device; its argument is valid during the call. `on_message` (may be
 * NULL) hears of a driver that is installed but not registered. With no device at all, fails with
 * SSJOIN_ERROR_NO_DRIVER. */
SSJOIN_API ssjoin_status ssjoin_list_devices(ssjoin_device_fn *on_device,
                                             ssjoin_message_fn *on_message, void *user,
                                             ssjoin_error *error);

typedef struct ssjoin_context ssjoin_context;

typedef struct ssjoin_context_options {
    size_t struct_size;
    const uint32_t *devices; /* indexes of the devices that share the work */
    uint32_t device_count;   /* 0: the default device */
    bool all_devices;        /* use every device; `devices` is not read */
    bool portable;           /* turn vendor-specific kernels off */
    /* Where built kernels are kept. NULL: $SSJOIN_CL_CACHE, else ssjoin-cl under $XDG_CACHE_HOME
     * or ~/.cache. "": nowhere. */
    const char *cache_dir;
    ssjoin_message_fn *on_message; /* may be NULL; called for the life of the context */
    void *user;
} ssjoin_context_options;

/* Opens the devices and loads the basic kernels, which takes from 50 ms to a second, so read the
 * input meanwhile. A join loads the others that it needs. On first use each is built, and must pass
 * known-answer joins. If the default device cannot be used, it warns and takes the next best; one
 * that was named is refused. `options` may be NULL. On failure *context is NULL. */
SSJOIN_API ssjoin_status ssjoin_open(const ssjoin_context_options *options,
                                     ssjoin_context **context, ssjoin_error *error);

/* Frees everything. `context` may be NULL. */
SSJOIN_API void ssjoin_close(ssjoin_context *context);

/* Runs known-answer joins over every kernel on each of the context's devices, and reports them as
 * SSJOIN_MESSAGE_REPORT lines fit for a bug ticket. SSJOIN_ERROR_DEVICE if any answer is wrong. */
SSJOIN_API ssjoin_status ssjoin_self_test(ssjoin_context *context, ssjoin_error *error);

/* ---- Inputs ---- */

typedef struct ssjoin_names {
    const char *const *items;
    uint32_t count;
} ssjoin_names;

/* Strings laid end to end. String i is the UTF-8 from bytes[offsets[i]] up to, but not including,
 * bytes[offsets[i + 1] - gap]. An Arrow large string array has gap 0, a file of lines has gap 1.
 * The gap after the last string is never read. */
typedef struct ssjoin_column {
    const char *bytes;
    const uint64_t *offsets; /* one more than there are records; the first need not be 0 */
    uint32_t gap;
} ssjoin_column;

/* Borrowed for the length of the call, and never written. */
typedef struct ssjoin_input {
    size_t struct_size;
    uint64_t count;
    ssjoin_column text;
    /* Blocking: records are compared only if all their keys agree: plain decimal numbers by value,
     * and other keys after folding. A record with an empty key matches nothing.
     * Both inputs need the same number of key columns. */
    const ssjoin_column *keys;
    uint32_t key_count;
    /* For an input that is mapped from a file: called after every few MiB that the library reads,
     * or every 64th of max_memory, so that the caller can drop those pages from memory. May be
     * NULL. */
    void (*trim)(void *user);
    void *user;
    const ssjoin_column *values; /* one for each requirement, or for each value of an index */
    /* For SSJOIN_LINK: the columns that `text` joins by spaces, in which an empty value is a
     * missing one. With none, the text is the one column; else only its offsets count. The inputs'
     * numbers may differ. */
    const ssjoin_column *fields;
    uint32_t field_count;
} ssjoin_input;

/* ---- Joins ---- */

/* For sets of a and b tokens with c in common. */
typedef enum ssjoin_measure {
    SSJOIN_JACCARD = 0,     /* c / (a + b - c) */
    SSJOIN_COSINE = 1,      /* c / sqrt(a * b) */
    SSJOIN_DICE = 2,        /* 2c / (a + b) */
    SSJOIN_CONTAINMENT = 3, /* c / min(a, b) */
    SSJOIN_OVERLAP = 4,     /* c */
    SSJOIN_COVERS = 5,      /* c / b, where b is the right record's; needs two inputs */
    /* The cosine of weights. A token weighs its count in the record times 1 + ln((1 + n) / (1 + f))
     * in whole 256ths, where f of the n records that are not empty, in both inputs, have it. */
    SSJOIN_TFIDF = 6,
    /* The measures of texts compare the code points of the folded records, and have no tokens.
     * For a and b characters that are d edits apart: */
    SSJOIN_LEVENSHTEIN = 7, /* 1 - d / max(a, b); an edit inserts, deletes or replaces one */
    SSJOIN_OSA = 8,         /* the same, and an edit may swap two neighbours */
    SSJOIN_INDEL = 9,       /* 1 - d / (a + b); an edit only inserts or deletes */
    /* Only in a requirement: */
    SSJOIN_JARO_WINKLER =
        10, /* above 0.7, each of up to 4 common first characters adds a tenth of the rest */
    SSJOIN_EDITS = 11 /* Levenshtein's d, which must be at most the threshold */
} ssjoin_measure;

/* What a pair must reach in another column too, which is folded and tokenized by the same options.
 * Plain decimal numbers are first written alike, as 7 for 7.00, and keep their sign. A record whose
 * value is empty matches nothing, but see `may_be_missing`. */
typedef struct ssjoin_requirement {
    ssjoin_measure measure; /* any but SSJOIN_COVERS and SSJOIN_TFIDF */
    const char *threshold;  /* as that of the options */
    uint32_t value;         /* in a search of an index: which of its `values` that column is */
} ssjoin_requirement;

/* A record without tokens is empty, and matches nothing. */
typedef enum ssjoin_tokens {
    SSJOIN_TOKENS_QGRAMS = 0,           /* of the folded text, with a space at each end */
    SSJOIN_TOKENS_WORDS = 1,            /* of the folded text */
    SSJOIN_TOKENS_INTS = 2,             /* unsigned 64-bit decimals between blanks */
    SSJOIN_TOKENS_PG_TRGM = 3,          /* as PostgreSQL's pg_trgm */
    SSJOIN_TOKENS_PY_STRINGMATCHING = 4 /* as its padded QgramTokenizer */
} ssjoin_tokens;

/* What folding leaves alone, in q-grams, words and block keys. */
#define SSJOIN_KEEP_CASE 1U
#define SSJOIN_KEEP_ACCENTS 2U
#define SSJOIN_KEEP_PUNCTUATION 4U

/* What folding does besides, in the same places. */
typedef enum ssjoin_fold {
    SSJOIN_FOLD_PLAIN = 0,
    /* Letters with no decomposition become plain ones, as a stroked l does, and dots and
     * apostrophes inside a word go. */
    SSJOIN_FOLD_NAMES = 1
} ssjoin_fold;

/* Every answer is a stream of rows (left, right, similarity); fields not named here are 0. */
typedef enum ssjoin_answer {
    /* Every matching pair, by left and then right. In a self-join, left < right. */
    SSJOIN_ANSWER_PAIRS = 0,
    /* Each left record's `top` best matches, by left and then best first; ties go to the earlier
     * record. In a self-join, each record's best among all others. */
    SSJOIN_ANSWER_TOP = 1,
    /* Pairs taken greedily by falling similarity, ties by left and then right, so that no record
     * is used twice. Delivered by left. */
    SSJOIN_ANSWER_ONE_TO_ONE = 2,
    /* One input only. For every record in order: left is the record, and right is the first record
     * of its connected component. */
    SSJOIN_ANSWER_CLUSTERS = 3,
    /* In order, each left record that has no match. */
    SSJOIN_ANSWER_UNMATCHED = 4,
    /* No rows; the summary has the bands. */
    SSJOIN_ANSWER_HISTOGRAM = 5,
    /* One input only, and no join. For every record in order: right is its number of tokens. */
    SSJOIN_ANSWER_SIZES = 6,
    /* One input only, which must fit the device, and no join. A row for each token of each record:
     * right is the token's id, from 0, rarest first. By set size, then record, then id. */
    SSJOIN_ANSWER_SETS = 7,
    /* No join and no rows; the summary has the `frequencies` of the inputs' tokens, added to any
     * that the options have. */
    SSJOIN_ANSWER_FREQUENCIES = 8,
    /* One input only. In order, each record that is kept: they take turns, and one is kept unless
     * it matches an earlier kept one. The summary has the pairs and the clusters. */
    SSJOIN_ANSWER_DEDUP = 9
} ssjoin_answer;

/* From 1 to about a million rows, valid during the callback. */
typedef struct ssjoin_batch {
    size_t count;
    const uint64_t *left;
    const uint64_t *right;
    const double *similarity;
    const double *confidence; /* with SSJOIN_LINK, the probability; else NULL */
    /* These are NULL in a band's examples, and in answers that have no pairs. */
    const uint32_t *edits;       /* with SSJOIN_LIMIT_EDITS; else NULL */
    const double *const *scores; /* a column for each requirement */
} ssjoin_batch;

typedef struct ssjoin_progress {
    const char *phase; /* a word for people */
    double done;       /* estimated share of the join, from 0 to 1; never falls */
} ssjoin_progress;

/* Both return 0 to go on, and anything else to end the run with SSJOIN_CANCELLED. */
typedef int ssjoin_batch_fn(void *user, const ssjoin_batch *batch);
typedef int ssjoin_progress_fn(void *user, const ssjoin_progress *progress);

/* Lets top, one-to-one, clusters and unmatched skip the pairs that cannot change their rows, which
 * can save nearly all of the time. The summary's `pairs` is then SSJOIN_UNCOUNTED. */
#define SSJOIN_MAY_SKIP 1U
#define SSJOIN_UNCOUNTED UINT64_MAX

/* A left join, for pairs, top and one-to-one. A left record that is in no row gets one, in its
 * place, whose right is SSJOIN_NO_RECORD. With `unsorted`, those come last. */
#define SSJOIN_ALL_LEFT 2U
#define SSJOIN_NO_RECORD UINT64_MAX

/* For a top of 1 and for links: no rows are delivered, and the summary has their `bands`. */
#define SSJOIN_BANDS 4U

/* The matches are *links*: pairs whose probability of being the same thing reaches `threshold`,
 * which may be 0, and is a half if NULL. With two inputs, a left record has at most one. For every
 * answer of a join but top and the histogram. The link chooses the measure, tokens and folding, so
 * leave those 0; its choices may improve between releases. Bands are of the probability, `pairs` is
 * uncounted, and a cluster needs more than one weak link to take in another. */
#define SSJOIN_LINK 8U

/* Under a measure of texts, a match has at most `max_edits`. A NULL threshold is then none. */
#define SSJOIN_LIMIT_EDITS 16U

/* Records are compared if any one of their block keys agrees. Each pair still comes once. */
#define SSJOIN_ANY_KEY 32U

/* For the unmatched of two inputs: only those that SSJOIN_ANSWER_DEDUP keeps among them. `pairs`
 * counts the pairs among the left records too. */
#define SSJOIN_DEDUP_LEFT 64U

/* For either kind of dedup: the rows are the dropped records in place of the kept ones. Each one's
 * right is the first kept record that it matches, or the likeliest that it links to. Those of a
 * right input come first, and are numbered on from the left input's. */
#define SSJOIN_DROPPED 128U

/* What someone knows of a pair. With one input, both are its records. */
typedef struct ssjoin_label {
    uint64_t left;
    uint64_t right;
    bool is_match;
} ssjoin_label;

typedef struct ssjoin_options {
    size_t struct_size;
    /* An exact number, such as "0.8", "8e-1" or "4/5": above 0 and at most 1; NULL is 0.8.
     * SSJOIN_OVERLAP needs a number of tokens, at least 1, and SSJOIN_TFIDF takes up to 18
     * decimals. SSJOIN_ANSWER_TOP also takes 0, for every score above 0, and leaves `pairs`
     * uncounted. */
    const char *threshold;
    ssjoin_measure measure;
    ssjoin_tokens tokens;
    uint32_t qgram;   /* characters in a q-gram; 0 is 3 */
    uint32_t shingle; /* words in a token, with SSJOIN_TOKENS_WORDS; 0 is 1 */
    uint32_t keep;    /* SSJOIN_KEEP_* bits */
    bool multiset;    /* a repeated token counts each time */

    ssjoin_answer answer;
    uint32_t top;  /* with SSJOIN_ANSWER_TOP; at least 1 */
    bool unsorted; /* SSJOIN_ANSWER_PAIRS: deliver pairs as they are found, in any order */

    /* Run only share `shard` (from 0) of `shards`; 0 shards is the whole join. The shares depend on
     * the inputs alone. For pairs and histograms. */
    uint32_t shard;
    uint32_t shards;

    uint64_t max_memory;        /* host bytes before spilling to files; 0: the default below */
    uint64_t max_device_memory; /* bytes on each device; 0: most of what it has */
    const char *temp_dir;       /* NULL: $TMPDIR, else /tmp. Files there are never left behind. */

    ssjoin_batch_fn *on_batch;       /* NULL: only count the rows, which is faster */
    ssjoin_progress_fn *on_progress; /* may be NULL; called often, so keep it cheap */
    void *user;

    uint64_t flags; /* such as SSJOIN_MAY_SKIP */

    /* For a join of some parts of a larger input: what SSJOIN_TFIDF weighs by, in place of these
     * inputs' own frequencies. Those of several summaries add up if they are laid end to end. They
     * need the same tokens and the same version of the library, so they are not for storing. */
    const void *frequencies;
    size_t frequencies_size;

    ssjoin_fold fold;
    uint32_t max_edits; /* with SSJOIN_LIMIT_EDITS */

    /* Only the pairs that meet all of these are matches, for every answer. */
    const ssjoin_requirement *requirements;
    uint32_t requirement_count;

    /* For a dedup: each left record once, in the order of their turns. NULL is their own order. */
    const uint32_t *order;

    /* A required value or a field that is one of these words, but for blanks around it, is empty.
     */
    ssjoin_names missing;
    /* With bit i, a pair meets requirement i if either value is empty, and that score is NaN. */
    uint64_t may_be_missing;

    /* SSJOIN_LINK obeys these, and learns from them. Of two for one pair, the later counts. */
    const ssjoin_label *labels;
    size_t label_count;
} ssjoin_options;

/* Half of the machine's memory, or of the limit of this process's container or batch job. */
SSJOIN_API uint64_t ssjoin_default_max_memory(void);

/* Checks options for a join of `inputs` (1 or 2) inputs as ssjoin_run would, with no device. */
SSJOIN_API ssjoin_status ssjoin_check_options(const ssjoin_options *options, uint32_t inputs,
                                              ssjoin_error *error);

/* The smallest and largest set that a set of `size` tokens can match. Both grow with `size`. If it
 * can match none, *smallest > *largest. */
SSJOIN_API ssjoin_status ssjoin_size_bounds(const ssjoin_options *options, uint64_t size,
                                            uint64_t *smallest, uint64_t *largest,
                                            ssjoin_error *error);

/* Joins `left` with `right`, or with itself if `right` is NULL. `options` may be NULL. Rows that
 * were delivered before a failure are right but incomplete, and the context stays usable. */
SSJOIN_API ssjoin_status ssjoin_run(ssjoin_context *context, const ssjoin_input *left,
                                    const ssjoin_input *right, const ssjoin_options *options,
                                    ssjoin_error *error);

/* The pairs with low <= similarity < high. Where low == high, those of exactly that similarity. */
typedef struct ssjoin_band {
    double low;
    double high;
    uint64_t pairs;
    const ssjoin_batch *examples; /* its first few pairs; the count may be 0 */
} ssjoin_band;

#define SSJOIN_REVIEW_BINS 100U

/* A sample of pairs for people to look at, from equal bins of score between 0 and 1. */
typedef struct ssjoin_review {
    uint64_t pairs[SSJOIN_REVIEW_BINS];     /* all of them, not only the examples */
    double false_links[SSJOIN_REVIEW_BINS]; /* how many of those are expected to be wrong */
    ssjoin_batch examples;                  /* a few from each bin, by rising bin */
} ssjoin_review;

/* The evidence of one of a link's columns, in bits: each doubles or halves the odds. */
typedef struct ssjoin_weight {
    double agreement; /* on a typical value */
    double disagreement;
} ssjoin_weight;

typedef struct ssjoin_link_summary {
    uint64_t links;     /* that the answer rests on */
    double false_links; /* how many of those are expected to be wrong */
    uint32_t column_count;
    const ssjoin_weight *weights;
    /* For each input, the column that each of its fields is compared in, or UINT32_MAX if it
     * only numbers the rows, or the other input has nothing like it. */
    const uint32_t *field_columns[2];
    const ssjoin_review *review; /* by probability, on both sides of the cut */
    const double *evidence;      /* for each of its examples, that of each column */
} ssjoin_link_summary;

typedef struct ssjoin_summary {
    const char *device;  /* the name, or the names between commas */
    uint64_t records;    /* both inputs together */
    uint64_t pairs;      /* at or above the threshold, whatever the answer keeps of them */
    uint64_t rows;       /* in the answer */
    uint64_t empty_keys; /* records with an empty block key; with SSJOIN_ANY_KEY, with no other */
    uint64_t clusters;   /* SSJOIN_ANSWER_CLUSTERS: how many, those of one record included */
    uint64_t largest_cluster; /* SSJOIN_ANSWER_CLUSTERS: its number of records */
    const ssjoin_band *bands; /* SSJOIN_ANSWER_HISTOGRAM: by rising similarity */
    size_t band_count;
    double join_ms; /* wall time of the run, less that spent in `on_batch` and in loading kernels */
    /* One JSON object on one line, with `device`, `records`, `pairs` (null if uncounted), `rows`,
     * `join_ms` and `phases` (ms each). Its other members, and the names of the phases, may change.
     */
    const char *json;
    const void *frequencies; /* SSJOIN_ANSWER_FREQUENCIES */
    size_t frequencies_size;
    double cut; /* SSJOIN_LINK: as a threshold in six decimals, it gives the same rows */
    uint64_t largest_cluster_first;  /* the first record of the earliest such cluster */
    const ssjoin_link_summary *link; /* SSJOIN_LINK; else NULL */
} ssjoin_summary;

/* Describes the last run, or is NULL if that failed. Valid until the context's next call. */
SSJOIN_API const ssjoin_summary *ssjoin_last_summary(const ssjoin_context *context);

/* ---- Indexes ---- */

/* Records that are prepared once, and then searched and changed. Any threads may use an index at
 * once, each with its own context: a search sees it as it was when the search began, and changes
 * take turns. It keeps what batches search on the best device of the last context that needed that.
 */
typedef struct ssjoin_index ssjoin_index;

#define SSJOIN_MAX_NAMES 255U /* in one list */

/* What each record has besides its text. The library keeps the names, and goes by their number. */
typedef struct ssjoin_layout {
    size_t struct_size;
    ssjoin_names columns; /* that the text is made of */
    ssjoin_names keys;
    ssjoin_names values; /* further columns, for output and for requirements */
    /* None, or Arrow's name for what the text, and then each value, was before it became text. */
    ssjoin_names types;
    bool has_id; /* the first value names its record */
    /* Whatever else its maker wants remembered, as a value for each name. Names may repeat. */
    ssjoin_names option_names;
    ssjoin_names option_values;
} ssjoin_layout;

/* Makes an empty index. Of the options, it keeps the tokenization: `tokens`, `qgram`, `shingle`,
 * `keep`, `multiset` and `fold`. Beyond half of `max_memory`, its records are held in temporary
 * files. `layout` and `options` may be NULL. On failure *index is NULL. */
SSJOIN_API ssjoin_status ssjoin_index_new(const ssjoin_layout *layout,
                                          const ssjoin_options *options, ssjoin_index **index,
                                          ssjoin_error *error);

/* Likewise, from a file of this or any earlier release, which is checked whole and not used again.
 * Here and in the calls below, the options' tokenization must be zero or the index's own. */
SSJOIN_API ssjoin_status ssjoin_index_load(const char *path, const ssjoin_options *options,
                                           ssjoin_index **index, ssjoin_error *error);

/* The same in a time that does not grow with the file, which stays open. Each part of it is read
 * and checked when it is first needed, so any later call may find damage, and fails with
 * SSJOIN_ERROR_IO before that can affect it. A file of format 1 is read whole. */
SSJOIN_API ssjoin_status ssjoin_index_open(const char *path, const ssjoin_options *options,
                                           ssjoin_index **index, ssjoin_error *error);

/* Flags of the options, for ssjoin_index_add: a record whose id the index holds removes the older
 * one; and the index remembers the call's records for ssjoin_index_find_batch, if it adds any. */
#define SSJOIN_REPLACE 0x10000U
#define SSJOIN_AS_BATCH 0x20000U

/* Copies records to the end of the index: all, or if `chosen` is not NULL, each record i that has
 * bit i % 8 of chosen[i / 8]. An id that the index holds, or that two of them have, is
 * SSJOIN_ERROR_INPUT; an empty id names no record. A failure adds none. The options give memory
 * limits and progress. */
SSJOIN_API ssjoin_status ssjoin_index_add(ssjoin_context *context, ssjoin_index *index,
                                          const ssjoin_input *records, const uint8_t *chosen,
                                          const ssjoin_options *options, ssjoin_error *error);

/* Sets *taken to whether the index took a batch of just these records, in any order, and still
 * holds any that it added from it. If so, `chosen` gets a bit for each record, as in that call. */
SSJOIN_API ssjoin_status ssjoin_index_find_batch(const ssjoin_index *index,
                                                 const ssjoin_input *records, uint8_t *chosen,
                                                 bool *taken, ssjoin_error *error);

#define SSJOIN_IF_PRESENT 0x40000U

/* Removes the records whose ids are the input's texts, and the later ones move up. An id that the
 * index lacks is SSJOIN_ERROR_INPUT, unless `flags` has SSJOIN_IF_PRESENT. A failure removes none.
 * `removed` may be NULL. */
SSJOIN_API ssjoin_status ssjoin_index_remove(ssjoin_index *index, const ssjoin_input *ids,
                                             uint64_t flags, uint64_t *removed,
                                             ssjoin_error *error);

/* As ssjoin_run with the index's records on the right, except that SSJOIN_TFIDF takes its
 * frequencies from those alone, and `empty_keys` counts only the queries. The `fields` of a link
 * are the values that the layout's `columns` name, if it has them all. */
SSJOIN_API ssjoin_status ssjoin_index_search(ssjoin_context *context, ssjoin_index *index,
                                             const ssjoin_input *queries,
                                             const ssjoin_options *options, ssjoin_error *error);

/* Writes a file, whole or not at all. The index's *own* file, which it was last opened from or
 * saved to, only gets the changes since, after those of other writers, which the index then has
 * too. The call fails if one of them has added the same id, or the file has become another index.
 */
SSJOIN_API ssjoin_status ssjoin_index_save(ssjoin_index *index, const char *path,
                                           ssjoin_error *error);

/* Saves to its own file, if it has one, so that no byte of a removed record is left there. */
SSJOIN_API ssjoin_status ssjoin_index_compact(ssjoin_index *index, ssjoin_error *error);

/* Takes in what other writers have saved to its own file. Unsaved changes then follow those. */
SSJOIN_API ssjoin_status ssjoin_index_refresh(ssjoin_index *index, ssjoin_error *error);

/* Starts a transaction: waits until no other has one on its own file, and refreshes. Other writers
 * then wait until it is committed, saved, compacted, rolled back or freed. Readers never wait. */
SSJOIN_API ssjoin_status ssjoin_index_begin(ssjoin_index *index, ssjoin_error *error);

/* Saves to its own file. */
SSJOIN_API ssjoin_status ssjoin_index_commit(ssjoin_index *index, ssjoin_error *error);

/* Ends any transaction, and drops the changes that its own file lacks. */
SSJOIN_API ssjoin_status ssjoin_index_roll_back(ssjoin_index *index, ssjoin_error *error);

/* Fails if saving `index` (NULL: a new one) to `path` would destroy what a rerun cannot make again:
 * a file that is no index, or another index that has changed since it was first saved. */
SSJOIN_API ssjoin_status ssjoin_index_check_overwrite(const ssjoin_index *index, const char *path,
                                                      ssjoin_error *error);

/* Whether the file at `path` starts as an index does. */
SSJOIN_API bool ssjoin_is_index_file(const char *path);

/* From now on, a new file of the index lacks these permission bits, as with umask, and the file
 * that takes its next changes loses them: 077 suits records from a private file. A file in a group
 * other than ours keeps the group's bits, unless 02000 is set too. Loading denies what the loaded
 * file does. Returns all that are denied. */
SSJOIN_API uint32_t ssjoin_index_deny(ssjoin_index *index, uint32_t permissions);

typedef struct ssjoin_index_info {
    const ssjoin_layout *layout;
    const ssjoin_options *options; /* only the tokenization is set, with no default left out */
    const ssjoin_input *records;
    const char *unicode; /* the version whose folding it was made with */
} ssjoin_index_info;

/* With no `records`. Valid until the index is freed. */
SSJOIN_API const ssjoin_index_info *ssjoin_index_settings(const ssjoin_index *index);

SSJOIN_API uint64_t ssjoin_index_count(const ssjoin_index *index);

/* A record's text, for `column` 0, or else its value `column` - 1. Valid until the index is
 * changed, saved or freed. */
SSJOIN_API ssjoin_status ssjoin_index_get(const ssjoin_index *index, uint64_t row, uint32_t column,
                                          const char **bytes, size_t *size, ssjoin_error *error);

/* An index that stays as this one is now, to search and then read its rows while others change it.
 * It costs no copy, and may outlive the original. On failure *snapshot is NULL. */
SSJOIN_API ssjoin_status ssjoin_index_snapshot(const ssjoin_index *index, ssjoin_index **snapshot,
                                               ssjoin_error *error);

/* With all records, which it may have to read or copy; NULL if that fails. Valid, with all that it
 * points to, until the index is changed or freed. */
SSJOIN_API const ssjoin_index_info *ssjoin_index_describe(const ssjoin_index *index);

/* Frees its memory on the host and the device. `index` may be NULL, and may outlive any context. */
SSJOIN_API void ssjoin_index_free(ssjoin_index *index);

/* ---- Queries ----
 *
 * A query joins tables. It takes the command's options by name, reads Arrow streams, decides what
 * their columns, types and missing values mean, and gives Arrow batches:
 *
 *     new, set..., bind, run (or visit), outcome, free
 *
 * Nothing before `run` needs a device. A query runs once, takes one call at a time, and after a
 * failure repeats its error. Where that is about a record, `record` is not SSJOIN_NO_RECORD. */

/* Arrow's C data and stream interfaces, whose layout is frozen. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE
#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE
struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

typedef enum ssjoin_option_type {
    SSJOIN_OPTION_FLAG = 0,    /* has no value */
    SSJOIN_OPTION_INTEGER = 1, /* from `least` to `most` */
    SSJOIN_OPTION_NUMBER = 2,  /* exact, such as 0.8 or 4/5 */
    SSJOIN_OPTION_SIZE = 3,    /* bytes from `least`, or with a unit, such as 512M */
    SSJOIN_OPTION_CHOICE = 4,  /* one of `choices`; in a list, also several between commas */
    SSJOIN_OPTION_TEXT = 5,
    SSJOIN_OPTION_COLUMN = 6,  /* a name, a number from 1, or a path such as meta.url */
    SSJOIN_OPTION_RULE = 7,    /* a column and more, between colons */
    SSJOIN_OPTION_DEVICES = 8, /* numbers between commas, or "all" */
    SSJOIN_OPTION_PATH = 9,
    SSJOIN_OPTION_TABLE = 10 /* asks for a further table: a path in the command, else a flag */
} ssjoin_option_type;

/* What a query asks for is a set of these. With none, it is every matching pair. */
#define SSJOIN_ASKS_LINK 0x1U
#define SSJOIN_ASKS_TOP 0x2U
#define SSJOIN_ASKS_ONE_TO_ONE 0x4U
#define SSJOIN_ASKS_ALL_LEFT 0x8U
#define SSJOIN_ASKS_CLUSTERS 0x10U
#define SSJOIN_ASKS_DEDUP 0x20U
#define SSJOIN_ASKS_UNMATCHED 0x40U
#define SSJOIN_ASKS_HISTOGRAM 0x80U
#define SSJOIN_ASKS_SETS 0x100U
#define SSJOIN_ASKS_COUNT 0x200U
#define SSJOIN_ASKS_SEARCH 0x400U  /* of an index, in place of the right table */
#define SSJOIN_ASKS_SAVE 0x800U    /* a new index gets rows */
#define SSJOIN_ASKS_ADD 0x1000U    /* an older one does */
#define SSJOIN_ASKS_REMOVE 0x2000U /* or loses some */
/* These follow from the others. */
#define SSJOIN_ASKS_OWN_ROWS 0x10000U /* some of the left table's rows, and no other table */
#define SSJOIN_ASKS_NO_JOIN 0x20000U  /* only a change to an index */
#define SSJOIN_ASKS_RIGHT 0x40000U    /* it has a right table */
#define SSJOIN_ASKS_CHANGE 0x80000U   /* any change to an index, which takes a commit */

typedef enum ssjoin_option_scope {
    SSJOIN_SCOPE_QUERY = 0,
    SSJOIN_SCOPE_FILES = 1,  /* checked here, and used by whoever reads files */
    SSJOIN_SCOPE_COMMAND = 2 /* likewise by the command alone */
} ssjoin_option_scope;

typedef struct ssjoin_option {
    const char *name;  /* such as max_edits, which the command spells --max-edits */
    const char *value; /* what stands for the value in help, such as COL; NULL for a flag */
    const char *help;
    const char *section; /* of the help, if one starts here */
    char letter;         /* of the command's short flag, or 0 */
    ssjoin_option_type type;
    ssjoin_option_scope scope;
    bool is_list;               /* each use adds a value; otherwise the last one counts */
    const char *const *choices; /* ends in NULL */
    uint64_t least;
    uint64_t most;
    /* Sets of SSJOIN_ASKS_*: what it asks for, what it cannot go with, and any of which it needs.
     */
    uint32_t asks;
    uint32_t refuses;
    uint32_t needs;
    const char *otherwise; /* its default, in words for the help, or NULL */
    bool is_remembered;    /* a new index keeps it, as the default of later queries */
} ssjoin_option;

/* Every option, in the order of the help; NULL past the last. */
SSJOIN_API const ssjoin_option *ssjoin_option_at(size_t number);

/* The conventions of whoever makes a query. */
typedef struct ssjoin_client {
    size_t struct_size;
    bool spells_flags; /* messages say --max-edits, not max_edits, and count records from 1 */
    /* As if the tables were text files: ids and shown columns come back as strings, and a compared
     * list is its values between spaces, not a set of tokens. */
    bool all_text;
    bool borrows_rows; /* see ssjoin_rows_fn */
    ssjoin_message_fn *on_message;
    ssjoin_progress_fn *on_progress;
    void *user;
} ssjoin_client;

typedef struct ssjoin_query ssjoin_query;

/* `client` may be NULL. On failure *query is NULL. */
SSJOIN_API ssjoin_status ssjoin_query_new(const ssjoin_client *client, ssjoin_query **query,
                                          ssjoin_error *error);

/* Release any stream of its result first. `query` may be NULL. */
SSJOIN_API void ssjoin_query_free(ssjoin_query *query);

/* Checks and copies an option's value, which for a flag is NULL. */
SSJOIN_API ssjoin_status ssjoin_query_set(ssjoin_query *query, const char *name, const char *value,
                                          ssjoin_error *error);

/* The values that an option has. A flag that is set has one, "", and a choice is spelled as in its
 * list. Valid until the query is set or freed. */
SSJOIN_API ssjoin_names ssjoin_query_get(const ssjoin_query *query, const char *name);

/* Makes an open index stand for the path of `index`, `add_to_index` or `save_index`, which then
 * only names it in messages. No file is read or written. A new index is put in *index, for the
 * caller to free. It comes before the calls below. */
SSJOIN_API void ssjoin_query_use_index(ssjoin_query *query, ssjoin_index **index);

/* What the options come to. */
typedef struct ssjoin_request {
    uint32_t asks;                  /* SSJOIN_ASKS_* */
    ssjoin_context_options devices; /* to open the context with */
    uint64_t max_memory;            /* 0 if it is not given */
    const char *temp_dir;           /* likewise NULL */
    const char *index_path;         /* of the index that it searches or changes, or NULL */
} ssjoin_request;

/* Checks the options against each other, for 1 or 2 tables, or for 0 only as far as a command that
 * joins nothing needs. Opens any index, and adds the options that it remembers. No option can be
 * set afterwards. `request` may be NULL. */
SSJOIN_API ssjoin_status ssjoin_query_check(ssjoin_query *query, uint32_t tables,
                                            const ssjoin_request **request, ssjoin_error *error);

/* The columns that a checked query reads of a table, for readers that can leave the others out.
 * They name each column as it is named here. */
typedef struct ssjoin_columns {
    ssjoin_names names;
    uint32_t needed;   /* the first so many; a later one is shown if the table has it */
    bool needs_only;   /* also the table's only column, since none is named to be compared */
    bool needs_all;    /* also every other column */
    bool may_be_lines; /* the names can be meant for the other side alone */
} ssjoin_columns;

/* `side` is 0 or 1. An index's columns are the default. Valid until the query is freed.
 */
SSJOIN_API ssjoin_status ssjoin_query_columns(ssjoin_query *query, uint32_t side,
                                              const ssjoin_columns **columns, ssjoin_error *error);

/* For a table whose columns have these names: sets used[i] to whether column i may be read. The
 * others can then be given as Arrow's null type, which takes no memory. */
SSJOIN_API ssjoin_status ssjoin_query_project(ssjoin_query *query, uint32_t side,
                                              ssjoin_names names, bool *used, ssjoin_error *error);

typedef enum ssjoin_table_kind {
    SSJOIN_TABLE = 0,
    SSJOIN_TABLE_SERIES = 1, /* one column that has no name */
    SSJOIN_TABLE_LINES = 2   /* the same, in which words such as NULL are not missing values */
} ssjoin_table_kind;

typedef struct ssjoin_table {
    size_t struct_size;
    /* Of structs, with a child for each column. The query moves it, even if binding fails. One
     * batch of large strings is read in place. A column that is named by its number may have its
     * own name, with a NUL, as "ssjoin.name" in its metadata, for an index to remember. */
    struct ArrowArrayStream *stream;
    const char *name;        /* for messages; NULL is "left" or "right" */
    const char *all_columns; /* likewise, if the stream has only some; may be NULL */
    ssjoin_table_kind kind;
    uint32_t gap; /* bytes at the end of each string that are not part of it, and are never read */
    /* For `origin`: the files that it came from, and the first row of each and then the count. They
     * are not read before the stream has ended. */
    const char *const *files;
    const uint64_t *file_starts;
    size_t file_count;
    uint32_t denied_modes; /* permission bits that an index of its rows must lack */
    uint64_t memory;       /* that its owner holds meanwhile, and that counts against the limit */
    void (*trim)(void *user); /* as in ssjoin_input */
    void *user;
} ssjoin_table;

/* Checks the options if that is not done, and finds their columns. `right` may be NULL. What the
 * tables point to must last as long as the query. Unless `schema` is NULL, it gets the result's:
 *
 *     pairs       left, right, similarity, and what the options add
 *     clusters    record, cluster, and likewise
 *     dropped     dropped, kept, similarity, and likewise
 *     histogram   low, high, pairs, and examples: a list of pairs
 *     sets        record, token
 *     others      no column; see the outcome
 *
 * Records are named by their ids, or else by their positions from 0. A field's metadata may have
 * "ssjoin.role", which is "position", "id" or "size", and for text from an index "ssjoin.type":
 * Arrow's name for what it was. */
SSJOIN_API ssjoin_status ssjoin_query_bind(ssjoin_query *query, const ssjoin_table *left,
                                           const ssjoin_table *right, struct ArrowSchema *schema,
                                           ssjoin_error *error);

/* Reads the table whose path `labels` is, before the query runs. Its columns are left and right,
 * which name two records as the result does, and match. The stream is released. */
SSJOIN_API ssjoin_status ssjoin_query_labels(ssjoin_query *query, struct ArrowArrayStream *stream,
                                             ssjoin_error *error);

/* Starts a bound query on a thread of its own, which reads the tables and stays a few batches ahead
 * of `result`. The context is in use, and the client's callbacks come from that thread, until the
 * stream has ended or is released. Releasing it cancels the run. */
SSJOIN_API ssjoin_status ssjoin_query_run(ssjoin_query *query, ssjoin_context *context,
                                          struct ArrowArrayStream *result, ssjoin_error *error);

/* It may move the batch; but if the client `borrows_rows`, which saves a copy, only a histogram's.
 * Returns 0 to go on.
 */
typedef int ssjoin_rows_fn(void *user, struct ArrowArray *batch);

/* The same on this thread: hands each batch to `on_rows`, with the client's `user`. */
SSJOIN_API ssjoin_status ssjoin_query_visit(ssjoin_query *query, ssjoin_context *context,
                                            ssjoin_rows_fn *on_rows, ssjoin_error *error);

/* Reads the tables before either of those, such as while the context opens. */
SSJOIN_API ssjoin_status ssjoin_query_read(ssjoin_query *query, ssjoin_error *error);

/* Ends a run soon with SSJOIN_CANCELLED. Any thread may call this at any time. */
SSJOIN_API void ssjoin_query_cancel(ssjoin_query *query);

typedef struct ssjoin_outcome {
    uint64_t count; /* what `count` asks for: the rows, the clusters, or the selected rows */
    /* For dedup and unmatched without `count`: the left table's rows that are the answer. Row i is
     * bit i % 8 of byte i / 8, as in an Arrow array of booleans. */
    const uint8_t *selection;
    uint64_t left_rows;
    const char *device;
    const char *summary;   /* a line for people */
    const char *notice;    /* part of the answer that even a log should get, or NULL */
    const char *hint;      /* on why nothing was found, or NULL */
    const char *json;      /* as the summary's, with the members that the answer adds */
    double cut;            /* of a link */
    const char *report;    /* the page of HTML that `report` asks for, for the client to write */
    uint32_t denied_modes; /* permission bits that a file of this must lack, by tables and index */
} ssjoin_outcome;

/* Once a run has ended: its outcome, which lasts as long as the query, or its error. */
SSJOIN_API ssjoin_status ssjoin_query_outcome(const ssjoin_query *query,
                                              const ssjoin_outcome **outcome, ssjoin_error *error);

/* Makes the change to an index that the options ask for, if any, and then gives the outcome of
 * that. It comes after the result is safely delivered, so that a run that fails can be repeated.
 * From its run until this call, or a failure, other queries wait to change the same file. After
 * ssjoin_query_cancel it only ends that wait. Removing records needs no context. */
SSJOIN_API ssjoin_status ssjoin_query_commit(ssjoin_query *query, ssjoin_context *context,
                                             ssjoin_error *error);

#ifdef __cplusplus
}
#endif

#endif
