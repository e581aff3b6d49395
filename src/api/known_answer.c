/* The records are seeded strings over a tiny alphabet, so that a set fits a bitmap and the answer
 * comes from plain bit counting, which shares nothing with the kernels. */
#include "api/known_answer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "api/run.h"
#include "device/embedded.h"

#define LETTERS 7 /* the first is the space */
#define BITMAP_WORDS 6
#define MAX_LETTERS 72
#define LONG_RECORD 50  /* the one that takes the path for long records */
#define LONG_REPEATS 40 /* of its letters */

/* Ways to write each letter that fold to the same. */
static const char *const spellings[LETTERS][3] = {
    {" ", "-", ", "},
    {"a", "A", "\xC3\xA1"},
    {"b", "B", "b\xE2\x80\x8D"},
    {"e", "\xC3\x89", "e\xCC\x81"},
    {"\xD0\xB6", "\xD0\x96", "\xD0\xB6"},
    {"\xE6\x97\xA5", "\xE2\xBD\x87", "\xE6\x97\xA5"},
    {"\xF0\x9F\x8E\xB2", "\xF0\x9F\x8E\xB2", "\xF0\x9F\x8E\xB2"},
};

struct sample_record {
    u8 letters[MAX_LETTERS];
    u32 length;
    u64 trigrams[BITMAP_WORDS];
};

struct sample {
    u32 count;
    struct sample_record *records;
    u64 *offsets;
    u64 *key_offsets;
    char *keys; /* a letter for each record */
    struct text text;
};

struct check {
    const char *name;
    ssjoin_measure measure;
    u32 percent;
    bool two_inputs;
    bool blocked;
    struct overrides forced;
};

/* The pairs so far: how many, and a hash that depends on their order. */
struct digest {
    u64 count;
    u64 hash;
};

static u32 next_random(u64 *state, u32 limit)
{
    return (u32)(mix64(++*state) % limit);
}

/* Mostly an earlier record with a few letters changed. No space is first, last or doubled. */
static void draw_letters(struct sample *sample, u32 r, u64 *state)
{
    struct sample_record *record = &sample->records[r];
    bool fresh = r < 3 || r == LONG_RECORD || next_random(state, 8) == 0;
    if (fresh)
        record->length = r == LONG_RECORD ? MAX_LETTERS : next_random(state, MAX_LETTERS + 1);
    else
        *record = sample->records[next_random(state, r)];
    for (u32 i = 0; i < record->length; i++) {
        if (fresh || next_random(state, 40) == 0)
            record->letters[i] = (u8)next_random(state, LETTERS);
        if (!record->letters[i] && (i == 0 || i + 1 == record->length || !record->letters[i - 1]))
            record->letters[i] = 1;
    }
}

static void spell(struct sample *sample, u32 r, u64 *state)
{
    struct sample_record *record = &sample->records[r];
    u32 length = record->length * (r == LONG_RECORD ? LONG_REPEATS : 1);
    u32 trigram = 0;
    memset(record->trigrams, 0, sizeof record->trigrams);
    for (u32 i = 0; length && i <= length; i++) {
        u32 letter = i < length ? record->letters[i % record->length] : 0;
        const char *spelling = spellings[letter][next_random(state, 3)];
        text_add(&sample->text, spelling, strlen(spelling));
        trigram = (trigram * LETTERS + letter) % (LETTERS * LETTERS * LETTERS);
        if (i > 0)
            record->trigrams[trigram / 64] |= (u64)1 << trigram % 64;
    }
}

static void free_sample(struct sample *sample)
{
    free(sample->records);
    free(sample->offsets);
    free(sample->key_offsets);
    free(sample->keys);
    free(sample->text.bytes);
}

static bool make_sample(struct sample *sample, u32 count, ssjoin_error *error)
{
    *sample = (struct sample){.count = count};
    sample->records = calloc(count, sizeof *sample->records);
    sample->offsets = calloc(count + 1, sizeof(u64));
    sample->key_offsets = calloc(count + 1, sizeof(u64));
    sample->keys = malloc(count);
    if (!sample->records || !sample->offsets || !sample->key_offsets || !sample->keys)
        return error_no_memory(error);
    u64 state = 0;
    for (u32 r = 0; r < count; r++) {
        draw_letters(sample, r, &state);
        spell(sample, r, &state);
        sample->keys[r] = (char)('x' + next_random(&state, 2));
        sample->offsets[r + 1] = sample->text.length;
        sample->key_offsets[r + 1] = r + 1;
    }
    return !sample->text.failed || error_no_memory(error);
}

static void add_pair(struct digest *digest, u64 left, u64 right)
{
    digest->count++;
    digest->hash = mix64(digest->hash ^ (left << 32 | right));
}

static bool is_match(const struct check *check, const u64 *x, const u64 *y)
{
    u64 a = 0;
    u64 b = 0;
    u64 c = 0;
    for (u32 w = 0; w < BITMAP_WORDS; w++) {
        a += (u64)__builtin_popcountll(x[w]);
        b += (u64)__builtin_popcountll(y[w]);
        c += (u64)__builtin_popcountll(x[w] & y[w]);
    }
    u64 t = check->percent;
    switch (check->measure) {
    case SSJOIN_COSINE:
        return c && 10000 * c * c >= t * t * a * b;
    case SSJOIN_DICE:
        return c && 200 * c >= t * (a + b);
    case SSJOIN_CONTAINMENT:
        return c && 100 * c >= t * min64(a, b);
    case SSJOIN_OVERLAP:
        return 100 * c >= t;
    default:
        return c && 100 * c >= t * (a + b - c);
    }
}

/* With two inputs, the right one starts at `split`; else that is 0. */
static struct digest brute_force(const struct sample *sample, const struct check *check, u32 split)
{
    struct digest digest = {0};
    for (u32 i = 0; i < (split ? split : sample->count); i++)
        for (u32 j = split ? split : i + 1; j < sample->count; j++)
            if ((!check->blocked || sample->keys[i] == sample->keys[j]) &&
                is_match(check, sample->records[i].trigrams, sample->records[j].trigrams))
                add_pair(&digest, i, j - split);
    return digest;
}

static int add_batch(void *digest, const ssjoin_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        add_pair(digest, batch->left[i], batch->right[i]);
    return 0;
}

static bool run_check(struct device *device, const struct sample *sample, const struct check *check,
                      u64 *pairs, ssjoin_error *error)
{
    u32 split = check->two_inputs ? sample->count / 3 : 0;
    ssjoin_column keys[2];
    ssjoin_input inputs[2];
    for (u32 side = 0; side < 2; side++) {
        u32 first = side ? split : 0;
        keys[side] = (ssjoin_column){sample->keys, sample->key_offsets + first, 0};
        inputs[side] = (ssjoin_input){.struct_size = sizeof(ssjoin_input),
                                      .count = split && !side ? split : sample->count - first,
                                      .text = {sample->text.bytes, sample->offsets + first, 0},
                                      .keys = &keys[side],
                                      .key_count = check->blocked};
    }
    char threshold[32];
    (void)snprintf(threshold, sizeof threshold, "%u/100", check->percent);
    struct digest found = {0};
    ssjoin_options options = {.struct_size = sizeof options,
                              .threshold = threshold,
                              .measure = check->measure,
                              .on_batch = add_batch,
                              .user = &found};
    struct overrides kept = device->overrides;
    device->overrides = check->forced;
    device->overrides.tiny = kept.tiny; /* the kernels and the staging ring were made for it */
    struct report report = {0};
    bool ran =
        run_join(&device, 1, &inputs[0], split ? &inputs[1] : NULL, &options, &report, error);
    device->overrides = kept;
    u64 counted = report.summary.pairs;
    report_clear(&report);
    if (!ran)
        return false;
    struct digest known = brute_force(sample, check, split);
    *pairs = known.count;
    if (found.count == known.count && counted == known.count && found.hash == known.hash)
        return true;
    return error_set(error, SSJOIN_ERROR_DEVICE,
                     "%s gave a wrong answer to a known join (%s: %" PRIu64 " pairs for %" PRIu64
                     "), so it is not used. Update its driver, or choose another device",
                     device->limits.name, check->name, found.count, known.count);
}

#define FORCE(index, width, kernel) .forced = {.plan = (index), .bits = (width), .filter = (kernel)}
#define TENSOR_CHECKS 3
#define FIRST_USE_CHECKS 7

/* clang-format off */
static const struct check checks[] = {
    {"tensor filter, 128 bits", SSJOIN_JACCARD, 60, FORCE(FORCE_BUCKETS, 128, FORCE_TENSOR)},
    {"tensor filter, 256 bits", SSJOIN_JACCARD, 45, FORCE(FORCE_DENSE, 256, FORCE_TENSOR)},
    {"tensor filter, 512 bits", SSJOIN_DICE, 70, true, FORCE(FORCE_BUCKETS, 512, FORCE_TENSOR)},
    {"Jaccard, 64 bits", SSJOIN_JACCARD, 80, FORCE(FORCE_BUCKETS, 64, FORCE_PORTABLE)},
    {"dense, 128 bits", SSJOIN_JACCARD, 60, FORCE(FORCE_DENSE, 128, FORCE_PORTABLE)},
    {"cosine, two inputs, 256 bits", SSJOIN_COSINE, 85, true, FORCE(0, 256, FORCE_PORTABLE)},
    {"Dice, blocks, 512 bits", SSJOIN_DICE, 80, false, true, FORCE(0, 512, FORCE_PORTABLE)},
    {"Jaccard at 1", SSJOIN_JACCARD, 100, .forced = {0}},
    {"Jaccard at 0.2", SSJOIN_JACCARD, 20, .forced = {0}},
    {"containment", SSJOIN_CONTAINMENT, 90, .forced = {0}},
    {"overlap, two inputs, blocks", SSJOIN_OVERLAP, 3000, true, true, .forced = {0}},
    {"full buffers", SSJOIN_JACCARD, 70, .forced = {.survivors = 8192, .rows = 500, .table = 16}},
    {"short launches", SSJOIN_COSINE, 80, .forced = {.slice = 1000}},
};
/* clang-format on */

bool prove_kernels(struct device *device, const struct messenger *user, ssjoin_error *error)
{
    struct sample sample;
    u64 pairs;
    bool ok = make_sample(&sample, device->limits.simulator ? 6 : 600, error);
    /* Oclgrind has no cache, and is a thousand times slower than a device. */
    u32 end = device->limits.simulator ? TENSOR_CHECKS + 1 : FIRST_USE_CHECKS;
    for (u32 i = TENSOR_CHECKS; ok && i < end; i++)
        ok = run_check(device, &sample, &checks[i], &pairs, error);
    for (u32 i = 0; ok && device->tensor && i < TENSOR_CHECKS; i++) {
        ssjoin_error failure = {0};
        device->tensor = run_check(device, &sample, &checks[i], &pairs, &failure);
        if (!device->tensor)
            message(user, SSJOIN_MESSAGE_WARNING,
                    "%s: the tensor-core filter failed its check; using the portable one",
                    device->limits.name);
    }
    free_sample(&sample);
    if (ok)
        device_keep_kernels(device);
    return ok;
}

static void report_device(const struct device *device, const struct messenger *user)
{
    const struct limits *limits = &device->limits;
    char options[BUILD_OPTIONS_SIZE];
    tuning_build_options(&device->tuning, options);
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
    struct sample sample;
    report_device(device, user);
    bool made = make_sample(&sample, device->limits.simulator ? 12 : 2000, error);
    bool ok = made;
    for (u32 i = device->tensor ? 0 : TENSOR_CHECKS; made && i < COUNT_OF(checks); i++) {
        ssjoin_error failure = {0};
        u64 pairs = 0;
        if (run_check(device, &sample, &checks[i], &pairs, &failure)) {
            message(user, SSJOIN_MESSAGE_REPORT, "ok        %s (%" PRIu64 " pairs)", checks[i].name,
                    pairs);
        } else {
            message(user, SSJOIN_MESSAGE_REPORT, "FAILED    %s: %s", checks[i].name,
                    failure.message);
            ok = error_copy(error, &failure);
        }
    }
    free_sample(&sample);
    return ok;
}
