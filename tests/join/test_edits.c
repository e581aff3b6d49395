/* The edit measures, requirements and any one of several keys, against plain dynamic programs. */
#include "support/trial.h"

struct script {
    u32 letters; /* of the alphabet */
    u32 longest;
};

/* Many are a few edits from one of the stems, which depend on the spelling alone. Some letters
 * agree in their low seven bits. */
static void add_texts(struct strings *out, u64 *seed, u32 count, struct script spelling)
{
    static const char *const alphabet[] = {"a", "b", "\u0461", "c",         "\u4E61", "d",
                                           "E", " ", "f",      "g",         "h",      "i",
                                           "j", "k", "\u00E9", "\U0001F461"};
    u8 *codes = allocate(3 * (size_t)spelling.longest + 16, 1);
    for (u32 r = 0; r < count; r++) {
        u64 stem = mix64(random_below(seed, count / 6 + 1) + spelling.longest);
        u32 size = random_below(&stem, spelling.longest + 1);
        for (u32 i = 0; i < size; i++)
            codes[i] = (u8)random_below(&stem, spelling.letters);
        for (u32 edits = random_below(seed, random_below(seed, 4) ? 4 : size / 3 + 1);
             edits-- > 0;) {
            u32 at = random_below(seed, size + 1);
            u32 kind = at + 1 < size ? random_below(seed, 4) : 0;
            u8 old = codes[at];
            memmove(codes + at + (kind == 0), codes + at + (kind == 1), size - at);
            size += (u32)(kind == 0) - (kind == 1);
            if (kind == 2) {
                codes[at] = codes[at + 1];
                codes[at + 1] = old;
            } else if (kind != 1) {
                codes[at] = (u8)random_below(seed, spelling.letters);
            }
        }
        struct text line = {0};
        text_add(&line, "", 0);
        for (u32 i = 0; i < size; i++)
            text_add(&line, alphabet[codes[i]], strlen(alphabet[codes[i]]));
        strings_add(out, line.bytes, line.length);
        free(line.bytes);
    }
    free(codes);
}

static struct texts misspelled(u64 *seed, u32 count, struct script spelling, u32 keys)
{
    struct texts texts = {.key_count = keys};
    add_texts(&texts.records, seed, count, spelling);
    for (u32 i = 0; i < 2; i++) {
        add_texts(&texts.keys[i], seed, count, (struct script){2, 1});
        add_texts(&texts.values[i], seed, count, (struct script){3, i ? 70 : 4});
    }
    return texts;
}

static void choose_edits(ssjoin_options *options, u64 *seed)
{
    options->measure = SSJOIN_LEVENSHTEIN + random_below(seed, 3);
    if (random_below(seed, 2)) {
        options->flags |= SSJOIN_LIMIT_EDITS;
        options->max_edits = random_below(seed, random_below(seed, 4) ? 4 : 40);
        options->threshold = random_below(seed, 3) ? NULL : options->threshold;
    }
}

static void choose_requirements(ssjoin_options *options, u64 *seed, ssjoin_requirement chosen[2])
{
    static const ssjoin_requirement some[] = {
        {SSJOIN_EDITS, "2"},     {SSJOIN_EDITS, "40"},        {SSJOIN_JARO_WINKLER, "2/3"},
        {SSJOIN_OSA, "1/3"},     {SSJOIN_INDEL, "1/2"},       {SSJOIN_JARO_WINKLER, "3/4"},
        {SSJOIN_COSINE, "1/4"},  {SSJOIN_LEVENSHTEIN, "1/4"}, {SSJOIN_OVERLAP, "2/1"},
        {SSJOIN_JACCARD, "1/8"}, {SSJOIN_CONTAINMENT, "1/3"}};
    options->requirements = chosen;
    options->requirement_count = random_below(seed, 3);
    for (u32 i = 0; i < 2; i++)
        chosen[i] = some[random_below(seed, COUNT_OF(some))];
}

struct series {
    u64 seed;
    u32 rounds;
    u32 records;
    u32 longest;
    bool requiring;
    u64 memory;
};

static void run_series(struct device *device, struct series series)
{
    u64 pairs = 0;
    u64 units = 0;
    u64 *seed = &series.seed;
    for (u32 round = 0; round < series.rounds; round++) {
        char threshold[16];
        ssjoin_requirement requirements[2];
        bool two_inputs = round % 3 == 1;
        struct trial trial = {{device}, .options = random_options(seed, two_inputs, threshold)};
        ssjoin_options *options = &trial.options;
        options->tokens = options->qgram = options->shingle = options->multiset = 0;
        if ((!series.requiring || round % 2) && options->measure == SSJOIN_OVERLAP)
            (void)snprintf(threshold, sizeof threshold, "3/4");
        if (!series.requiring || round % 2)
            choose_edits(options, seed);
        if (series.requiring) {
            choose_requirements(options, seed, requirements);
            options->flags |= random_below(seed, 3) ? SSJOIN_ANY_KEY : 0;
        }
        u32 keys = random_below(seed, 2) ? 0 : 1 + series.requiring;
        struct script spelling = {2 + random_below(seed, 15), series.longest};
        struct texts left = misspelled(seed, series.records, spelling, keys);
        struct texts right = misspelled(seed, series.records / 2, spelling, keys);
        trial.left = &left;
        trial.right = two_inputs ? &right : NULL;
        vary_device(device, seed);
        device->overrides.bits *= !series.memory; /* the planner knows what fits */
        u64 kept = device->limits.max_allocation;
        device->limits.max_allocation = series.memory ? series.memory : kept;
        trial_check(&trial);
        device->limits.max_allocation = kept;
        pairs += trial.pairs;
        units += trial_statistic(&trial, "units");
        trial_free(&trial);
        texts_free(&left);
        texts_free(&right);
    }
    assert_true(pairs > series.rounds || device->limits.simulator);
    assert_true(!series.memory || units > 2 * (u64)series.rounds);
}

static void texts_of_a_few_characters(void **state)
{
    run_series(*state, (struct series){1, scaled(*state, 100, 1), scaled(*state, 200, 12), 3});
}

static void short_texts(void **state)
{
    run_series(*state, (struct series){2, scaled(*state, 150, 1), scaled(*state, 300, 12), 20});
}

static void texts_of_several_squares(void **state)
{
    run_series(*state, (struct series){3, scaled(*state, 80, 1), scaled(*state, 40, 4),
                                       scaled(*state, 200, 80)});
    run_series(*state, (struct series){4, scaled(*state, 12, 0), 10, 2000});
}

#define LONGEST_STEM 160

/* With an edit about every `step` characters, which leaves one whole fragment or so. Each half has
 * mostly one kind of edit, so that fragments move far. */
static void add_worn_copy(struct strings *out, u64 *seed, const char *stem, u32 size, u32 step)
{
    enum {
        INSERT,
        REPLACE,
        SWAP,
        DELETE,
        KEEP
    };
    char text[2 * LONGEST_STEM];
    u32 length = 0;
    u32 kinds[2] = {random_below(seed, KEEP), random_below(seed, KEEP)};
    for (u32 i = 0, next = random_below(seed, step); i < size; i++) {
        u32 kind = KEEP;
        if (i >= next) {
            kind = random_below(seed, 8) ? kinds[2 * i / size] : i % KEEP;
            next = i + step - 1 + random_below(seed, 3);
        }
        if (kind == INSERT || kind == REPLACE)
            text[length++] = (char)('a' + random_below(seed, 26));
        if (kind == SWAP && i + 1 < size)
            text[length++] = stem[i + 1];
        if (kind != REPLACE && kind != DELETE)
            text[length++] = stem[i];
        i += kind == SWAP;
    }
    strings_add(out, text, length);
}

static void add_worn_copies(struct strings *out, u64 *seed, u32 step)
{
    char stem[LONGEST_STEM];
    u32 size = 2 + random_below(seed, LONGEST_STEM - 1);
    for (u32 i = 0; i < size; i++)
        stem[i] = (char)('a' + random_below(seed, 26));
    strings_add(out, stem, size);
    for (u32 copy = 0; copy < 11; copy++)
        add_worn_copy(out, seed, stem, size, step);
}

static void one_whole_fragment_is_enough(void **state)
{
    struct device *device = *state;
    u64 seed = 8;
    u64 pairs = 0;
    u32 rounds = scaled(device, 60, 0);
    for (u32 round = 0; round < rounds; round++) {
        char threshold[16];
        u32 step = 3 + random_below(&seed, 8);
        struct texts texts[2] = {0};
        for (u32 stem = 0; stem < 4; stem++) {
            u64 same = seed;
            add_worn_copies(&texts[0].records, &seed, step);
            add_worn_copies(&texts[1].records, &same, step + 1);
        }
        (void)snprintf(threshold, sizeof threshold, "%u/%u", step - 1, step);
        struct trial trial = {{device}, &texts[0], round % 2 ? &texts[1] : NULL};
        trial.options =
            (ssjoin_options){.measure = SSJOIN_LEVENSHTEIN + round % 3, .threshold = threshold};
        if (round % 5 == 0) {
            trial.options.flags = SSJOIN_LIMIT_EDITS;
            trial.options.max_edits = 4 + random_below(&seed, 12);
        }
        vary_device(device, &seed);
        device->overrides.plan = FORCE_BUCKETS;
        trial_check(&trial);
        pairs += trial.pairs;
        trial_free(&trial);
        texts_free(&texts[0]);
        texts_free(&texts[1]);
    }
    assert_true(pairs >= 10 * (u64)rounds);
}

static void requirements_and_any_key(void **state)
{
    run_series(*state,
               (struct series){5, scaled(*state, 120, 2), scaled(*state, 150, 10), 10, true});
}

static void in_units(void **state)
{
    if (((struct device *)*state)->limits.simulator)
        skip();
    run_series(*state, (struct series){6, 12, 600, 14, false, 64 * KIB});
    run_series(*state, (struct series){7, 24, 400, 14, true, 96 * KIB});
}

static void the_limit_on_length_counts_folded_characters(void **state)
{
    if (((struct device *)*state)->limits.simulator)
        skip();
    struct text line = {0};
    for (u32 i = 0; i < SSJOIN_MAX_EDIT_LENGTH; i++)
        text_add(&line, i % 7 ? "\u0436" : "\u00C9", 2);
    struct texts texts = TEXTS("a");
    strings_add(&texts.records, line.bytes, line.length);
    strings_add(&texts.records, line.bytes + 6, line.length - 6);
    struct trial trial = {{*state}, &texts};
    trial.options =
        (ssjoin_options){.measure = SSJOIN_OSA, .flags = SSJOIN_LIMIT_EDITS, .max_edits = 3};
    trial_run(&trial);
    assert_int_equal(trial.rows.count, 1);
    assert_true(trial.rows.at[0].details == 3);
    text_add(&line, "x", 1);
    strings_add(&texts.records, line.bytes, line.length);
    assert_false(trial_try(&trial));
    assert_int_equal(trial.error.status, SSJOIN_ERROR_INPUT);
    assert_int_equal(trial.error.record, 3);
    free(line.bytes);
    trial_free(&trial);
    texts_free(&texts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texts_of_a_few_characters),
        cmocka_unit_test(short_texts),
        cmocka_unit_test(texts_of_several_squares),
        cmocka_unit_test(one_whole_fragment_is_enough),
        cmocka_unit_test(requirements_and_any_key),
        cmocka_unit_test(the_limit_on_length_counts_folded_characters),
        cmocka_unit_test(in_units),
    };
    return cmocka_run_group_tests(tests, set_up_device, tear_down_device);
}
