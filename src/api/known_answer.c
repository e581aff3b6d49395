#include "api/known_answer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "api/known_sample.h"
#include "api/run.h"
#include "device/embedded.h"
#include "device/primitives.h"
#include "search/filter.h"

#define FIRST_USE_RECORDS 600
#define SELF_TEST_RECORDS 2000
#define SIMULATED_RECORDS 12 /* Oclgrind is a thousand times slower than a device */
#define LONG_RUN 20000       /* characters; more than any device's LONG_WALK */
#define TIMED_ROWS 32768     /* squared, 2 ms of an H100's portable filter */
#define SELF_TEST_ONLY PROGRAM_COUNT

/* Ways to run a check. */
enum {
    TWO_INPUTS = 2,
    BLOCKED = 4,
    SKIPPING = 8,
    LONG_RECORD = 16,
    MULTISET = 32,
    NAMES = 64,
    REQUIRING = 128, /* the text by three more measures, where either of two keys agrees */
    SKETCHES = 256   /* no join, but a scan of made-up ones */
};

struct check {
    enum program program; /* that it proves */
    const char *name;
    ssjoin_measure measure;
    u32 percent;
    ssjoin_answer answer;
    u32 ways;
    struct overrides forced;
    /* In place of the sample: four records of words, in which * is a long run of one letter, ~
     * of accents, _ of dots and = of words, and + is 69 letters. With two inputs each has two, and
     * with blocks they alternate. */
    const char *records[4];
    const char *known; /* their rows, in order: the digits of left and right, between spaces */
};

#define FILTER(width, kind) .forced = {.plan = FORCE_BUCKETS, .bits = (width), .filter = (kind)}
#define BASIC .bits = 64
#define ACCUMULATORS BASIC, .plan = FORCE_ACCUMULATORS
#define PAIRS SSJOIN_ANSWER_PAIRS

/* clang-format off */
static const struct check checks[] = {
    {PROGRAM_basic, "Jaccard", SSJOIN_JACCARD, 80, PAIRS, 0, FILTER(64, FORCE_PORTABLE)},
    {PROGRAM_basic, "Dice, dense, blocks", SSJOIN_DICE, 80, PAIRS, BLOCKED,
     .forced = {BASIC, .plan = FORCE_DENSE, .commons = FORCE_ON}},
    {PROGRAM_basic, "names", SSJOIN_JACCARD, 100, PAIRS, NAMES, {BASIC},
     {"I.B.M. \xC5\x81odz", "ibm lo'dz", "i b m lodz", "ib\xE2\x80\x99m lodz."}, "01 03 13"},
    {PROGRAM_filter, "64 bits", SSJOIN_JACCARD, 75, PAIRS, 0, FILTER(64, FORCE_PORTABLE)},
    {PROGRAM_filter + 1, "128 bits", SSJOIN_JACCARD, 60, PAIRS, 0, FILTER(128, FORCE_PORTABLE)},
    {PROGRAM_filter + 2, "cosine, 256 bits", SSJOIN_COSINE, 85, PAIRS, 0, FILTER(256, FORCE_PORTABLE)},
    {PROGRAM_filter + 3, "Dice, 512 bits", SSJOIN_DICE, 70, PAIRS, 0, FILTER(512, FORCE_PORTABLE)},
    {PROGRAM_tensor, "tensor filter, 128 bits", SSJOIN_JACCARD, 60, PAIRS, 0, FILTER(128, FORCE_TENSOR)},
    {PROGRAM_tensor + 1, "tensor filter, 256 bits", SSJOIN_JACCARD, 45, PAIRS, 0, FILTER(256, FORCE_TENSOR)},
    {PROGRAM_tensor + 2, "tensor filter, 512 bits", SSJOIN_DICE, 70, PAIRS, 0, FILTER(512, FORCE_TENSOR)},
    {PROGRAM_long_sets, "a long record", SSJOIN_JACCARD, 70, PAIRS, LONG_RECORD, .forced = {BASIC}},
    {PROGRAM_long_bags, "long multisets", SSJOIN_JACCARD, 50, PAIRS, MULTISET, {BASIC},
     {"=", "==", "=a", "a"}, "01 02"},
    {PROGRAM_long_text, "long words", SSJOIN_JACCARD, 50, PAIRS, 0, {BASIC},
     {"*a b~c", "*b bc", "*a bc d", "*a"}, "02 03"},
    {PROGRAM_long_text, "long runs of dots", SSJOIN_JACCARD, 100, PAIRS, NAMES, {BASIC},
     {"a_b c", "ab _c", "a b c", "_ab c_"}, "01 03 13"},
    {PROGRAM_unspaced, "words without spaces", SSJOIN_JACCARD, 100, PAIRS, 0, {BASIC},
     {"a\u65E5\u672C\u8A9E\u0E01\u0E02\u0E04\u0E07\u0E08z", "", "\u65E5\u672C \u8A9E",
      "z \u672C\u8A9E \u0E02\u0E04\u0E07\u0E08 a \u0E01\u0E02\u0E04\u0E07 \u65E5\u672C"}, "03"},
    {PROGRAM_tags, "multisets", SSJOIN_JACCARD, 60, PAIRS, TWO_INPUTS | MULTISET, {BASIC},
     {"a a b", "a b", "a a a b", "b a a"}, "00 01 11"},
    {PROGRAM_tags, "exported blocks", SSJOIN_JACCARD, 80, SSJOIN_ANSWER_SETS, BLOCKED, {BASIC},
     {"a b", "a", "a", "b"}, "11 23 32 00 03"},
    {PROGRAM_exact_ranks, "exported sets", SSJOIN_JACCARD, 80, SSJOIN_ANSWER_SETS, 0, {BASIC},
     {"c b a", "c b", "c", ""}, "22 11 12 00 01 02"},
    {PROGRAM_probe, "two inputs", SSJOIN_JACCARD, 70, PAIRS, TWO_INPUTS, .forced = {BASIC}},
    {PROGRAM_sketch, "sketches", SSJOIN_JACCARD, 100, PAIRS, SKETCHES, {BASIC}, {"", "", "", ""}, ""},
    {PROGRAM_fingerprints, "components by tokens", SSJOIN_JACCARD, 55, PAIRS, 0,
     .forced = {BASIC, .fingerprints = FORCE_TOKENS, .spool = 1}},
    {PROGRAM_fingerprints, "components by parts", SSJOIN_DICE, 90, PAIRS, BLOCKED,
     .forced = {BASIC, .fingerprints = FORCE_PARTS, .spool = 1}},
    {PROGRAM_fingerprints, "components of multisets", SSJOIN_JACCARD, 60, PAIRS, MULTISET,
     {BASIC, .fingerprints = FORCE_TOKENS, .spool = 1}, {"a a word", "a word", "a a a word", "b"}, "01 02"},
    {PROGRAM_connect, "components, on the device", SSJOIN_JACCARD, 55, PAIRS, 0,
     .forced = {BASIC, .fingerprints = FORCE_TOKENS, .spool = GIB, .filter = FORCE_PORTABLE, .seed = FORCE_ON}},
    {SELF_TEST_ONLY, "components, on tensor cores", SSJOIN_JACCARD, 90, PAIRS, 0,
     .forced = {BASIC, .fingerprints = FORCE_PARTS, .spool = GIB, .filter = FORCE_TENSOR}},
    {PROGRAM_edits, "Levenshtein", SSJOIN_LEVENSHTEIN, 98, PAIRS, 0, FILTER(64, FORCE_PORTABLE),
     {"+ab+", "+ba+", "x+b+", "\xD0\xB0+ab+\xD0\xB1"}, "01 02 03 12"},
    {PROGRAM_edits, "OSA, dense", SSJOIN_OSA, 80, PAIRS, 0,
     {BASIC, .plan = FORCE_DENSE, .commons = FORCE_ON},
     {"marta", "matra", "mart\xD1\xA1", "amrat"}, "01 02"},
    {PROGRAM_edits, "indel", SSJOIN_INDEL, 99, PAIRS, TWO_INPUTS, {BASIC},
     {"+ab+", "+x+y", "+ba+", "+b+"}, "00 01"},
    {PROGRAM_require, "requirements", SSJOIN_JACCARD, 50, PAIRS, REQUIRING, {BASIC},
     {"martha jones", "jones", "martha jones x", "jones martha"}, "02"},
    {PROGRAM_descend, "best matches by edits", SSJOIN_LEVENSHTEIN, 0, SSJOIN_ANSWER_TOP, 0, {BASIC},
     {"abcde", "abcdx", "axxxx", "zz"}, "01 02 10 12 21 20"},
    {PROGRAM_rows, "sorted pairs", SSJOIN_JACCARD, 70, PAIRS, 0, .forced = {BASIC, .rows = 4000}},
    {PROGRAM_groups, "clusters", SSJOIN_JACCARD, 70, SSJOIN_ANSWER_CLUSTERS, SKIPPING,
     .forced = {BASIC, .plan = FORCE_BUCKETS, .seed = FORCE_ON}},
    {PROGRAM_groups, "unmatched", SSJOIN_JACCARD, 85, SSJOIN_ANSWER_UNMATCHED, SKIPPING,
     .forced = {BASIC}},
    {PROGRAM_groups, "one to one", SSJOIN_JACCARD, 70, SSJOIN_ANSWER_ONE_TO_ONE, SKIPPING,
     .forced = {BASIC, .rows = 500}},
    {PROGRAM_top, "best matches", SSJOIN_JACCARD, 60, SSJOIN_ANSWER_TOP, SKIPPING,
     .forced = {BASIC}},
    {PROGRAM_histogram, "histogram", SSJOIN_JACCARD, 60, SSJOIN_ANSWER_HISTOGRAM, 0,
     .forced = {BASIC}},
    {PROGRAM_accumulate, "accumulators", SSJOIN_JACCARD, 20, PAIRS, 0, .forced = {ACCUMULATORS}},
    {PROGRAM_accumulate, "accumulators, best matches", SSJOIN_JACCARD, 5, SSJOIN_ANSWER_TOP,
     SKIPPING, .forced = {ACCUMULATORS}},
    {PROGRAM_weights, "TF-IDF", SSJOIN_TFIDF, 40, PAIRS, 0, .forced = {ACCUMULATORS}},
    {PROGRAM_weighted_tiles, "TF-IDF in buckets", SSJOIN_TFIDF, 80, PAIRS, BLOCKED, FILTER(64, FORCE_PORTABLE)},
    {PROGRAM_weights, "TF-IDF, best matches", SSJOIN_TFIDF, 0, SSJOIN_ANSWER_TOP, SKIPPING,
     .forced = {0}},
    {PROGRAM_weighted_bands, "TF-IDF histogram", SSJOIN_TFIDF, 60, SSJOIN_ANSWER_HISTOGRAM, 0,
     .forced = {ACCUMULATORS}},
    {SELF_TEST_ONLY, "TF-IDF, two inputs, blocks", SSJOIN_TFIDF, 50, SSJOIN_ANSWER_ONE_TO_ONE,
     TWO_INPUTS | BLOCKED, .forced = {0}},
    {SELF_TEST_ONLY, "Jaccard at 1", SSJOIN_JACCARD, 100, PAIRS, 0, .forced = {0}},
    {SELF_TEST_ONLY, "Jaccard at 0.2", SSJOIN_JACCARD, 20, PAIRS, 0, .forced = {0}},
    {SELF_TEST_ONLY, "containment", SSJOIN_CONTAINMENT, 90, PAIRS, 0, .forced = {0}},
    {SELF_TEST_ONLY, "covers", SSJOIN_COVERS, 80, PAIRS, TWO_INPUTS, .forced = {0}},
    {SELF_TEST_ONLY, "overlap, two inputs, blocks", SSJOIN_OVERLAP, 3000, PAIRS,
     TWO_INPUTS | BLOCKED, .forced = {0}},
    {SELF_TEST_ONLY, "full buffers", SSJOIN_JACCARD, 70, PAIRS, 0,
     .forced = {.survivors = 8192, .rows = 500, .table = 16}},
    {SELF_TEST_ONLY, "short launches", SSJOIN_COSINE, 80, PAIRS, 0, .forced = {.slice = 1000}},
};
/* clang-format on */

static void write_mark(struct text *text, char mark)
{
    const char *run = mark == '*' ? "x" : mark == '~' ? "\xCC\x81" : mark == '=' ? "x " : ".";
    if (mark == '+') {
        for (u32 i = 0; i < 69; i++)
            text_add(text, &"abcdefghijklmnopqrstuvw"[i * i % 23], 1);
    } else if (strchr("*~_=", mark)) {
        for (u32 i = 0; i < LONG_RUN; i++)
            text_add(text, run, strlen(run));
    } else {
        text_add(text, &mark, 1);
    }
}

/* Puts the check's own records in place of the sample's text and keys. */
static bool write_records(const struct check *check, struct sample *sample, ssjoin_error *error)
{
    sample->text.length = 0;
    for (u32 r = 0; r < sample->count; r++) {
        for (const char *c = check->records[r]; *c; c++)
            write_mark(&sample->text, *c);
        sample->offsets[r + 1] = sample->text.length;
        sample->keys[r] = (char)('x' + r % 2);
    }
    return !sample->text.failed || error_no_memory(error);
}

static struct digest digest_of(const char *rows)
{
    struct digest digest = {0};
    for (; *rows; rows += rows[2] ? 3 : 2, digest.pairs++)
        digest_row(&digest, (u64)(rows[0] - '0'), (u64)(rows[1] - '0'));
    return digest;
}

static int add_batch(void *digest, const ssjoin_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        digest_row(digest, batch->left[i], batch->right[i]);
    return 0;
}

static bool join_sample(struct device *device, const struct sample *sample,
                        const struct check *check, u32 split, struct digest *found,
                        ssjoin_error *error)
{
    static const ssjoin_requirement requirements[] = {
        {SSJOIN_JARO_WINKLER, "0.6", 0}, {SSJOIN_EDITS, "6", 0}, {SSJOIN_DICE, "0.5", 0}};
    bool requiring = check->ways & REQUIRING;
    ssjoin_column keys[2][2];
    ssjoin_column values[2][COUNT_OF(requirements)];
    ssjoin_input inputs[2];
    for (u32 side = 0; side < 2; side++) {
        u32 first = side ? split : 0;
        keys[side][0] = keys[side][1] =
            (ssjoin_column){sample->keys, sample->key_offsets + first, 0};
        inputs[side] = (ssjoin_input){.struct_size = sizeof(ssjoin_input),
                                      .count = split && !side ? split : sample->count - first,
                                      .text = {sample->text.bytes, sample->offsets + first, 0},
                                      .keys = keys[side],
                                      .key_count = requiring ? 2 : (check->ways & BLOCKED) != 0,
                                      .values = values[side]};
        for (size_t i = 0; i < COUNT_OF(requirements); i++)
            values[side][i] = inputs[side].text;
    }
    char threshold[32];
    (void)snprintf(threshold, sizeof threshold, "%u/100", check->percent);
    ssjoin_options options = {
        .struct_size = sizeof options,
        .threshold = threshold,
        .measure = check->measure,
        .tokens = check->known && !compares_texts(check->measure) ? SSJOIN_TOKENS_WORDS
                                                                  : SSJOIN_TOKENS_QGRAMS,
        .multiset = check->ways & MULTISET,
        .answer = check->answer,
        .top = SAMPLE_TOP,
        .on_batch = add_batch,
        .user = found,
        .flags = (check->ways & SKIPPING ? SSJOIN_MAY_SKIP : 0) | SSJOIN_ANY_KEY,
        .fold = check->ways & NAMES ? SSJOIN_FOLD_NAMES : SSJOIN_FOLD_PLAIN,
        .requirements = requirements,
        .requirement_count = requiring ? COUNT_OF(requirements) : 0};
    struct overrides kept = device->overrides;
    device->overrides = check->forced;
    device->overrides.tiny = kept.tiny; /* the kernels and the staging ring were made for it */
    device->overrides.host = FORCE_OFF;
    struct report report = {0};
    bool ran =
        run_join(&device, 1, &inputs[0], split ? &inputs[1] : NULL, &options, &report, error);
    device->overrides = kept;
    found->pairs = check->known ? report.summary.rows : report.summary.pairs;
    for (size_t i = 0; ran && i < report.summary.band_count; i++)
        digest_row(found, (u64)(report.summary.bands[i].low * 100 + 0.5),
                   report.summary.bands[i].pairs);
    report_clear(&report);
    return ran;
}

/* Signature i has its first i bits set and the query its first 100, so 74 to 126 are within 26. */
static bool scan_sample(struct device *device, struct digest *found, ssjoin_error *error)
{
    u64 words[256][4] = {{0}};
    uint2 pairs[256] = {{0, 0}};
    for (u32 i = 0; i < COUNT_OF(words); i++)
        for (u32 bit = 0; bit < i; bit++)
            words[i][bit % 4] |= (u64)1 << bit / 4;
    device_begin(device, memory_budget(&device->limits, 0), 0);
    struct buffer *signatures = buffer_from(device, words, COUNT_OF(words), sizeof *words);
    struct buffer *out = words_zeroed(device, 2 * (u64)SCAN_ROOM);
    FOR_RANGE(device, scan_sketches, 3, COUNT_OF(words), 1, .signatures = signatures,
              .word0 = words[100][0], .word1 = words[100][1], .word2 = words[100][2],
              .word3 = words[100][3], .most = 26, .query = 7, .found = out);
    buffer_read(device, out, 0, sizeof pairs, pairs);
    device_reset(device, false);
    u64 seen = 0;
    for (u32 i = 1; i <= pairs[0].x && i < COUNT_OF(pairs); i++)
        seen |= pairs[i].x == 7 && pairs[i].y - 74 <= 52 ? (u64)1 << (pairs[i].y - 74) : ~(u64)0;
    found->pairs = bit_count(seen) != 53;
    return device_ok(device) || error_copy(error, &device->error);
}

static bool refuse(const struct device *device, const char *check, ssjoin_error *error)
{
    return error_set(error, SSJOIN_ERROR_DEVICE,
                     "%s gave a wrong answer to a known join (%s), so it is not used. Update its "
                     "driver, or choose another device",
                     device->limits.name, check);
}

static bool run_check(struct device *device, const struct check *check, u32 records, u64 *pairs,
                      ssjoin_error *error)
{
    records = check->known               ? COUNT_OF(check->records)
              : device->limits.simulator ? SIMULATED_RECORDS
                                         : records;
    u32 split = check->ways & TWO_INPUTS ? records / (check->known ? 2 : 3) : 0;
    struct sample_join join = {check->measure, check->percent, split, check->ways & BLOCKED,
                               check->answer};
    struct sample sample;
    struct digest found = {0};
    struct digest known = digest_of(check->known ? check->known : "");
    bool ran = sample_make(&sample, records, check->ways & LONG_RECORD, error) &&
               (check->known ? write_records(check, &sample, error)
                             : sample_answer(&sample, join, &known, error)) &&
               (check->ways & SKETCHES ? scan_sample(device, &found, error)
                                       : join_sample(device, &sample, check, split, &found, error));
    sample_free(&sample);
    *pairs = known.pairs;
    bool right = (check->ways & SKIPPING || found.pairs == known.pairs) && found.hash == known.hash;
    return ran && (right || refuse(device, check->name, error));
}

/* Key i is the same as the keys a multiple of PERIOD further on, and they must keep their order. */
static bool sorts_rightly(struct device *device, sort_fn *sort)
{
    enum {
        PERIOD = 61,
        REPEATS = 20,
        COUNT = PERIOD * REPEATS
    };
    u32 words[COUNT];
    for (u32 i = 0; i < COUNT; i++)
        words[i] = (PERIOD - 1 - i % PERIOD) * 1001;
    struct buffer *keys = buffer_from(device, words, COUNT, sizeof(u32));
    struct buffer *order = NULL;
    sort(device, &keys, &order, COUNT, 16);
    words_read(device, order, COUNT, words);
    bool right = true;
    for (u32 i = 0; i < COUNT; i++)
        right &= words[i] == PERIOD - 1 - i / REPEATS + i % REPEATS * PERIOD;
    return right;
}

/* A sample is too small for a scan of several blocks, and for one of the two sorts. */
static bool check_primitives(struct device *device, ssjoin_error *error)
{
    u32 count = 3 * device->tuning.group * device->tuning.scan_items;
    device_begin(device, memory_budget(&device->limits, 0), 0);
    struct buffer *values = words_new(device, 2 * (count + (u64)1));
    words_fill(device, values, 0, count, 1);
    scan32(device, values, count);
    bool right = buffer_read32(device, values, count) == count;
    words_fill(device, values, 0, 2 * (u64)count, 1);
    scan64(device, values, count);
    right &= buffer_read64(device, values, count) == ((u64)count << 32 | count);
    for (u32 radix = 0; radix < 2; radix++)
        right &= sorts_rightly(device, radix ? sort_by_digits : sort_few);
    device_reset(device, false);
    return device_ok(device) ? right || refuse(device, "sums and sorts", error)
                             : error_copy(error, &device->error);
}

/* Blackwell cards have the tensor filter's instruction, but only emulate it. */
static bool time_tensor_cores(struct device *device, ssjoin_error *error)
{
    device->tensor_timed = true; /* the timing proves programs too */
    device_begin(device, memory_budget(&device->limits, 0), 0);
    bool faster = filter_time(device, true, TIMED_ROWS) < filter_time(device, false, TIMED_ROWS);
    device_reset(device, false);
    if (device_ok(device))
        device_rate_tensor(device, faster);
    return device_ok(device) || error_copy(error, &device->error);
}

bool prove_program(struct device *device, enum program program, ssjoin_error *error)
{
    u64 pairs;
    if (program == PROGRAM_basic && !check_primitives(device, error))
        return false;
    bool tensor = false;
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++) {
        if (check->program != program)
            continue;
        tensor |= check->forced.filter == FORCE_TENSOR;
        if (!run_check(device, check, FIRST_USE_RECORDS, &pairs, error))
            return false;
    }
    for (enum kernel k = 0; k < KERNEL_COUNT && !device->limits.simulator; k++)
        if (kernel_infos[k].program == program && !device->launched[k])
            return error_set(error, SSJOIN_ERROR_DEVICE, "no known answer runs kernel %s",
                             kernel_infos[k].name);
    return !tensor || device->tensor_timed || time_tensor_cores(device, error);
}

static void report_device(const struct device *device, const struct messenger *user)
{
    const struct limits *limits = &device->limits;
    char options[BUILD_OPTIONS_SIZE];
    tuning_build_options(&device->tuning, 0, false, options);
    message(user, SSJOIN_MESSAGE_REPORT, "library:  libssjoin %s, Unicode %s", SSJOIN_VERSION,
            unicode_version);
    message(user, SSJOIN_MESSAGE_REPORT, "device:   %s (%s)", limits->name, limits->vendor);
    message(user, SSJOIN_MESSAGE_REPORT, "driver:   %s, %s", limits->platform, limits->driver);
    message(user, SSJOIN_MESSAGE_REPORT,
            "limits:   %u compute units, groups of %u, %" PRIu64 " KiB local, %" PRIu64
            " MiB global, %" PRIu64 " MiB at once",
            limits->compute_units, limits->max_group, limits->local_memory / KIB,
            limits->global_memory / MIB, limits->max_allocation / MIB);
    message(user, SSJOIN_MESSAGE_REPORT, "kernels:  %s%s", options,
            device->tensor ? ", and the tensor filter" : "");
}

bool self_test(struct device *device, const struct messenger *user, ssjoin_error *error)
{
    bool ok = true;
    report_device(device, user);
    for (const struct check *check = checks; check < checks + COUNT_OF(checks); check++) {
        ssjoin_error failure = {0};
        u64 pairs = 0;
        if (check->forced.filter == FORCE_TENSOR && !device->tensor)
            continue;
        if (run_check(device, check, SELF_TEST_RECORDS, &pairs, &failure)) {
            message(user, SSJOIN_MESSAGE_REPORT, "ok        %s (%" PRIu64 "%s)", check->name, pairs,
                    check->ways & SKETCHES ? "" : " pairs");
        } else {
            message(user, SSJOIN_MESSAGE_REPORT, "FAILED    %s: %s", check->name, failure.message);
            ok = error_copy(error, &failure);
        }
    }
    return ok;
}
