/* The kernels from text to distinct sets, against plain C. */
#include <utf8proc.h>

#include "corpus/tokenizer.h"
#include "kernels/rig.h"
#include "partition/spool.h"

/* The host's tokenizer lists a record's distinct tokens as they come. `spellings` has a token for
 * each of the twin's ids so far. */
static void check_host_tokens(struct rig *rig, u32 record, struct ids twin, struct bag *spellings)
{
    struct tokenizer host = {0};
    ssjoin_column column = strings_column(&rig->texts.records);
    assert_true(tokenizer_split(&host, rig->request.tokenization.grammar,
                                column_excerpt(&column, record), &(ssjoin_error){0}));
    assert_int_equal(host.occurrences, twin.count);
    for (u32 i = 0; i < host.bag.count; i++)
        bag_add(spellings, bag_spelling(&host.bag, i), 1);
    u32 i = 0;
    for (; i < twin.count && twin.at[i] < spellings->count; i++) {
        u32 own = bag_find(&host.bag, bag_spelling(spellings, twin.at[i]));
        assert_true(own != NONE && host.bag.tokens[own].count-- > 0);
    }
    assert_int_equal(i, twin.count);
    tokenizer_free(&host);
}

/* The device's ids and the twin's must pair off one to one. */
static void check_tokens(struct rig *rig)
{
    struct slots slots = tokenize(&rig->builder, false);
    u32 ids = last_table(&rig->builder)->mask + 1;
    u32 *tokens = from_device(rig->device, slots.tokens, slots.count, sizeof(u32));
    u32 *starts = from_device(rig->device, slots.starts, rig->records + 1, sizeof(u32));
    u32 *twin_of = allocate(ids, sizeof(u32));
    u32 *id_of = allocate(slots.count, sizeof(u32));
    struct twin_dictionary dictionary = {0};
    struct bag spellings = {0};
    assert_int_equal(starts[rig->records], slots.count);
    for (u32 r = 0; r < rig->records; r++) {
        struct ids twin = twin_tokens(&dictionary, &rig->options, &rig->texts.records, r);
        u32 seen = 0;
        for (u32 slot = starts[r]; slot < starts[r + 1]; slot++) {
            u32 id = tokens[slot];
            if (id == NONE)
                continue;
            assert_true(id < ids && seen < twin.count);
            u32 other = twin.at[seen++];
            if (!twin_of[id] && !id_of[other]) {
                twin_of[id] = other + 1;
                id_of[other] = id + 1;
            }
            if (twin_of[id] != other + 1 || id_of[other] != id + 1)
                fail_msg("token %u of record %u differs", seen - 1, r);
        }
        assert_int_equal(seen, twin.count);
        check_host_tokens(rig, r, twin, &spellings);
        free(twin.at);
    }
    twin_dictionary_free(&dictionary);
    bag_free(&spellings);
    free(tokens);
    free(starts);
    free(twin_of);
    free(id_of);
}

static void folding_and_tokens(void **state)
{
    with_random_rigs(*state, check_tokens);
}

static void every_assigned_character_folds(void **state)
{
    struct device *device = *state;
    if (device->limits.simulator)
        skip();
    struct rig rig = {.device = device, .options = {.qgram = 1}};
    for (utf8proc_int32_t code = 1; code < 0x110000; code++) {
        utf8proc_category_t category = utf8proc_category(code);
        u8 bytes[8] = {'x'};
        if (category != UTF8PROC_CATEGORY_CN && category < UTF8PROC_CATEGORY_CS)
            strings_add(&rig.texts.records, (char *)bytes,
                        1 + (size_t)utf8proc_encode_char(code, bytes + 1));
    }
    rig_start(&rig);
    check_tokens(&rig);
    rig_stop(&rig);
}

/* Runs of any ASCII, and words that differ in one letter and are up to twice as long as a CPU's
 * vectors. */
static struct texts ascii_texts(u64 seed, u32 count)
{
    struct texts texts = {0};
    for (u32 r = 0; r < count; r++) {
        struct text line = {0};
        text_add(&line, "", 0);
        for (u32 runs = random_below(&seed, 2 << r % 8); runs > 0; runs--) {
            u32 kind = random_below(&seed, 4);
            u32 length = random_below(&seed, kind == 0 ? 140 : 20);
            u32 odd = random_below(&seed, length + 1);
            for (u32 i = 0; i < length; i++) {
                char any = (char)(1 + random_below(&seed, 127));
                text_add(&line,
                         kind == 0   ? &"ab"[i == odd]
                         : kind == 1 ? &" x."[any % 3]
                                     : &any,
                         1);
            }
            text_format(&line, "%s", random_below(&seed, 8) ? " " : "\u00C9");
        }
        strings_add(&texts.records, line.bytes, line.length);
        free(line.bytes);
    }
    return texts;
}

static void ascii_folds_and_splits_at_any_place(void **state)
{
    struct device *device = *state;
    const u32 shingles[] = {1, 2, 5, 0, 1, 64, 0, 3};
    for (u32 keep = 0; keep < scaled(device, COUNT_OF(shingles), 1); keep++) {
        struct rig rig = {
            .device = device,
            .texts = ascii_texts(keep, scaled(device, 400, 4)),
            .options = {.tokens = shingles[keep] ? SSJOIN_TOKENS_WORDS : SSJOIN_TOKENS_QGRAMS,
                        .shingle = shingles[keep],
                        .keep = keep}};
        rig_start(&rig);
        check_tokens(&rig);
        rig_stop(&rig);
    }
}

/* Runs of every length, of scripts with and without spaces, among characters that folding drops,
 * splits, or turns into those of another script. */
static void unspaced_scripts_split_at_any_place(void **state)
{
    static const char *const kinds[][4] = {{"日", "が", "\U00020BB7", "㌔"},
                                           {"ก", "ำ", "ក", "က"},
                                           {"a", "한", "٣", "㈱"},
                                           {"the old mill ", "of", "books and more books", " a "},
                                           {" ", "。", "™", " "},
                                           {"\uFE0F", "\u0E4D", "\u200D", "\u0301"}};
    struct device *device = *state;
    for (u32 keep = 0; keep < scaled(device, 8, 1); keep++) {
        u64 seed = keep;
        struct rig rig = {
            .device = device,
            .options = {.tokens = SSJOIN_TOKENS_WORDS, .shingle = 1 + keep % 3 * 2, .keep = keep}};
        for (u32 r = 0; r < scaled(device, 400, 6); r++) {
            struct text line = {0};
            text_add(&line, "", 0);
            for (u32 runs = random_below(&seed, 2 << r % 7); runs > 0; runs--) {
                const char *const *kind = kinds[random_below(&seed, COUNT_OF(kinds))];
                for (u32 n = random_below(&seed, runs % 16 ? 6 : 200); n > 0; n--)
                    text_format(&line, "%s", kind[random_below(&seed, 4)]);
            }
            strings_add(&rig.texts.records, line.bytes, line.length);
            free(line.bytes);
        }
        rig_start(&rig);
        check_tokens(&rig);
        rig_stop(&rig);
    }
}

/* Machines with different devices connect each other's sketches. */
static void sketches_are_the_same_on_every_device(void **state)
{
    struct device *device = *state;
    if (device->limits.simulator)
        skip();
    struct rig rig = {.device = device,
                      .texts = ascii_texts(1, 100),
                      .options = {.threshold = "0.8", .tokens = SSJOIN_TOKENS_WORDS, .shingle = 2}};
    struct fingerprint_request request = {0};
    rig_start(&rig);
    assert_true(fingerprint_rule_for(rig.question.rule, false, &request.rule));
    struct fingerprints fingerprints = corpus_fingerprints(device, &rig.request, &request);
    void *sketches = from_device(device, fingerprints.sketches, fingerprints.sketch_count,
                                 sizeof(struct sketch));
    assert_int_equal(hash_bytes(sketches, fingerprints.sketch_count * sizeof(struct sketch), 0),
                     0xD8404D7570BEBFF4);
    free(sketches);
    rig_stop(&rig);
}

struct host_sets {
    u32 *order;
    u32 *sizes;
    u32 *quad_starts;
    u32 *tokens;
};

static const u32 *set_at(const struct host_sets *sets, u32 k)
{
    return sets->tokens + (size_t)sets->quad_starts[k] * 4;
}

static void check_ranks(const struct rig *rig, const struct corpus *corpus,
                        const struct host_sets *host)
{
    u32 ranks = corpus->end_rank - FIRST_RANK;
    u32 *frequencies = allocate(ranks, sizeof(u32));
    for (u32 k = 0; k < rig->records; k++) {
        const u32 *set = set_at(host, k);
        for (u32 i = 0; i < host->sizes[k]; i++) {
            assert_true(set[i] - FIRST_RANK < ranks && (i == 0 || set[i - 1] < set[i]));
            frequencies[set[i] - FIRST_RANK]++;
        }
        for (u32 i = host->sizes[k]; i % 4; i++)
            assert_int_equal(set[i], NONE);
    }
    u64 most = 0;
    for (u32 rank = 0; rank < ranks; rank++) {
        assert_true(frequencies[rank] > 0 && frequencies[rank] * (u64)9 >= most * 8);
        most = max64(most, frequencies[rank]);
        assert_int_equal(frequencies[rank] == 1, FIRST_RANK + rank < corpus->first_shared);
    }
    free(frequencies);
}

/* Ranks have no twin, but sizes and overlaps do. */
static void check_sorted(struct rig *rig, const struct corpus *corpus, const struct host_sets *host)
{
    struct twin_dictionary dictionary = {0};
    struct ids previous = {0};
    for (u32 k = 0; k < rig->records; k++) {
        struct ids twin = twin_set(&dictionary, &rig->options, &rig->texts.records, host->order[k]);
        assert_int_equal(host->sizes[k], twin.count);
        if (k > 0) {
            assert_true(previous.count < twin.count ||
                        (previous.count == twin.count && host->order[k - 1] < host->order[k]));
            assert_int_equal(
                count_common(set_at(host, k - 1), previous.count, set_at(host, k), twin.count),
                count_common(previous.at, previous.count, twin.at, twin.count));
        }
        free(previous.at);
        previous = twin;
    }
    assert_int_equal(corpus->largest, previous.count);
    free(previous.at);
    twin_dictionary_free(&dictionary);
    check_ranks(rig, corpus, host);
}

static void check_collapsed(struct rig *rig, const struct corpus *corpus,
                            const struct host_sets *host)
{
    struct device *device = rig->device;
    struct set *sets = from_device(device, corpus->sets.at, corpus->sets.count, sizeof *sets);
    u32 *starts = from_device(device, corpus->members.starts, corpus->sets.count + 1, sizeof(u32));
    u32 *members = from_device(device, corpus->members.records, rig->records, sizeof(u32));
    u32 covered = 0;
    for (u32 s = 0; s < corpus->sets.count; s++) {
        const u32 *tokens = host->tokens + (size_t)sets[s].start * 4;
        u32 member = starts[s];
        for (u32 k = 0; k < rig->records; k++)
            if (host->sizes[k] == sets[s].size &&
                !memcmp(set_at(host, k), tokens, sets[s].size * sizeof(u32)))
                assert_int_equal(members[member++], host->order[k]);
        assert_int_equal(member, starts[s + 1]);
        assert_int_equal(sets[s].records, member - starts[s]);
        assert_true(s == 0 || sets[s - 1].size <= sets[s].size);
        for (u32 i = 0; i < sets[s].size; i++)
            assert_int_equal(tokens[i] < corpus->first_shared, i < sets[s].unshared);
        covered = member;
    }
    for (u32 k = 0; k < rig->records; k++)
        covered += host->sizes[k] == 0;
    assert_int_equal(covered, rig->records);
    free(sets);
    free(starts);
    free(members);
}

static void check_sets(struct rig *rig)
{
    struct device *device = rig->device;
    struct corpus corpus = {0};
    struct record_sets records = read_records(&rig->builder);
    rank_tokens(&rig->builder, &records);
    u32 quads;
    struct sorted_records sorted = sort_sets(&rig->builder, &records, &corpus, &quads);
    struct host_sets host = {
        from_device(device, sorted.order, rig->records, sizeof(u32)),
        from_device(device, sorted.sizes, rig->records, sizeof(u32)),
        from_device(device, sorted.quad_starts, rig->records, sizeof(u32)),
        from_device(device, sorted.quads, quads, 4 * sizeof(u32)),
    };
    check_sorted(rig, &corpus, &host);
    collapse(&rig->builder, &sorted, &corpus);
    check_collapsed(rig, &corpus, &host);
    free(host.order);
    free(host.sizes);
    free(host.quad_starts);
    free(host.tokens);
}

static void sets_ranks_and_collapse(void **state)
{
    with_random_rigs(*state, check_sets);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folding_and_tokens),
        cmocka_unit_test(every_assigned_character_folds),
        cmocka_unit_test(ascii_folds_and_splits_at_any_place),
        cmocka_unit_test(unspaced_scripts_split_at_any_place),
        cmocka_unit_test(sketches_are_the_same_on_every_device),
        cmocka_unit_test(sets_ranks_and_collapse),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
