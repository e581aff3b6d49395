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

#if defined(__GNUC__)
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
    SSJOIN_CANCELLED = 7        /* a callback returned non-zero */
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
 * A record whose value there is empty matches nothing. */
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
    const double *confidence; /* with SSJOIN_LINK, from 0 to 1; else NULL */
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

/* Two inputs only. The matches are each left record's best partner, if its confidence reaches a
 * cut: `threshold`, which may be 0, or if that is NULL one chosen from the data. For pairs,
 * one-to-one and unmatched. The link chooses the measure, tokens and folding, so leave those 0; its
 * choices may improve between releases. Bands are of the confidence, and `pairs` is uncounted. */
#define SSJOIN_LINK 8U

/* Under a measure of texts, a match has at most `max_edits`. A NULL threshold is then none. */
#define SSJOIN_LIMIT_EDITS 16U

/* Records are compared if any one of their block keys agrees. Each pair still comes once. */
#define SSJOIN_ANY_KEY 32U

/* For the unmatched of two inputs: only those that SSJOIN_ANSWER_DEDUP keeps among them. `pairs`
 * counts the pairs among the left records too. */
#define SSJOIN_DEDUP_LEFT 64U

/* For either kind of dedup: the rows are the dropped records in place of the kept ones. Each one's
 * right is the first kept record that it matches. Those of a right input come first, and are
 * numbered on from the left input's. */
#define SSJOIN_DROPPED 128U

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

    /* Only the pairs that meet all of these are matches, for every answer. Not with SSJOIN_LINK. */
    const ssjoin_requirement *requirements;
    uint32_t requirement_count;

    /* For a dedup: each left record once, in the order of their turns. NULL is their own order. */
    const uint32_t *order;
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
} ssjoin_summary;

/* Describes the last run, or is NULL if that failed. Valid until the context's next call. */
SSJOIN_API const ssjoin_summary *ssjoin_last_summary(const ssjoin_context *context);

/* ---- Indexes ---- */

/* Records that are prepared once, and then searched and added to. An index takes one call at a
 * time, with any context. It keeps what it searches on the best device of the last one. */
typedef struct ssjoin_index ssjoin_index;

#define SSJOIN_MAX_NAMES 255U /* in one list */

typedef struct ssjoin_names {
    const char *const *items;
    uint32_t count;
} ssjoin_names;

/* What each record has besides its text. The library keeps the names, and goes by their number. */
typedef struct ssjoin_layout {
    size_t struct_size;
    ssjoin_names columns; /* that the text is made of */
    ssjoin_names keys;
    ssjoin_names values; /* further columns, for output and for requirements */
    /* None, or Arrow's name for what the text, and then each value, was before it became text. */
    ssjoin_names types;
    bool has_id; /* the first value names its record */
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

/* Copies records to the end of the index: all, or if `chosen` is not NULL, each record i that has
 * bit i % 8 of chosen[i / 8]. A failure adds none. The options give memory limits and progress. */
SSJOIN_API ssjoin_status ssjoin_index_add(ssjoin_context *context, ssjoin_index *index,
                                          const ssjoin_input *records, const uint8_t *chosen,
                                          const ssjoin_options *options, ssjoin_error *error);

/* As ssjoin_run with the index's records on the right, except that SSJOIN_TFIDF and SSJOIN_LINK
 * take their frequencies from those alone, and `empty_keys` counts only the queries. */
SSJOIN_API ssjoin_status ssjoin_index_search(ssjoin_context *context, ssjoin_index *index,
                                             const ssjoin_input *queries,
                                             const ssjoin_options *options, ssjoin_error *error);

/* Writes a file, whole or not at all. The file that the index was last loaded from or saved to only
 * gets the records that were added since, after any that other writers have added. If that file has
 * become another index, the call fails. */
SSJOIN_API ssjoin_status ssjoin_index_save(ssjoin_index *index, const char *path,
                                           ssjoin_error *error);

/* Fails if saving `index` (NULL: a new one) to `path` would destroy what a rerun cannot make again:
 * a file that is no index, or another index that has changed since it was first saved. */
SSJOIN_API ssjoin_status ssjoin_index_check_overwrite(const ssjoin_index *index, const char *path,
                                                      ssjoin_error *error);

/* Whether the file at `path` starts as an index does. */
SSJOIN_API bool ssjoin_is_index_file(const char *path);

/* From now on, a new file of the index lacks these permission bits, as with umask: 077 suits
 * records from a private file. Loading denies what the loaded file does. */
SSJOIN_API void ssjoin_index_deny(ssjoin_index *index, uint32_t permissions);

typedef struct ssjoin_index_info {
    const ssjoin_layout *layout;
    const ssjoin_options *options; /* only the tokenization is set, with no default left out */
    const ssjoin_input *records;
    const char *unicode; /* the version whose folding it was made with */
} ssjoin_index_info;

/* Valid, with all that it points to, until the index is added to or freed. */
SSJOIN_API const ssjoin_index_info *ssjoin_index_describe(const ssjoin_index *index);

/* Frees its memory on the host and the device. `index` may be NULL, and may outlive any context. */
SSJOIN_API void ssjoin_index_free(ssjoin_index *index);

#ifdef __cplusplus
}
#endif

#endif
