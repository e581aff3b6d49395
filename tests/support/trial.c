#include "support/trial.h"

void trial_free(struct trial *trial)
{
    free(trial->rows.at);
    trial->rows = (struct rows){0};
    report_clear(&trial->report);
}

bool trial_try(struct trial *trial)
{
    trial_free(trial);
    ssjoin_input left = texts_input(trial->left);
    ssjoin_input right = texts_input(trial->right ? trial->right : trial->left);
    ssjoin_options options = trial->options;
    options.struct_size = sizeof options;
    options.on_batch = rows_take;
    options.user = &trial->rows;
    trial->rows.requirements = options.requirement_count;
    trial->error = (ssjoin_error){0};
    return run_join(trial->devices, trial->devices[1] ? 2 : 1, &left, trial->right ? &right : NULL,
                    &options, &trial->report, &trial->error);
}

void trial_run(struct trial *trial)
{
    if (!trial_try(trial))
        fail_msg("%s", trial->error.message);
}

static void check_bands(const ssjoin_summary *summary, const struct rows *pairs)
{
    u64 total = 0;
    for (const ssjoin_band *band = summary->bands; band < summary->bands + summary->band_count;
         band++) {
        u64 count = 0;
        for (size_t i = 0; i < pairs->count; i++) {
            struct plain_row pair = pairs->at[i];
            double value = pair.similarity + 1e-12;
            if (value < band->low ||
                (band->low == band->high ? pair.similarity > band->high : value >= band->high))
                continue;
            if (count < band->examples->count) {
                assert_int_equal(band->examples->left[count], pair.left);
                assert_int_equal(band->examples->right[count], pair.right);
                assert_true(band->examples->similarity[count] == pair.similarity);
            }
            count++;
        }
        assert_int_equal(band->pairs, count);
        assert_int_equal(band->examples->count, min64(count, 3));
        total += count;
    }
    assert_int_equal(total, pairs->count);
}

static void check_cluster_sizes(const ssjoin_summary *summary, const struct rows *labels)
{
    u64 *sizes = allocate(labels->count, sizeof *sizes);
    u64 clusters = 0;
    u64 largest = 0;
    for (size_t i = 0; i < labels->count; i++) {
        clusters += sizes[labels->at[i].right]++ == 0;
        largest = max64(largest, sizes[labels->at[i].right]);
    }
    free(sizes);
    assert_int_equal(summary->clusters, clusters);
    assert_int_equal(summary->largest_cluster, largest);
}

void trial_check(struct trial *trial)
{
    trial_run(trial);
    const ssjoin_options *options = &trial->options;
    const ssjoin_summary *summary = &trial->report.summary;
    struct rows pairs = brute_force_pairs(trial->left, trial->right, options);
    struct rows expected =
        brute_force_answer(&pairs, trial->left->records.count, trial->right != NULL, options);
    if (options->unsorted && options->answer == SSJOIN_ANSWER_PAIRS)
        rows_sort(&trial->rows);
    bool skips = options->flags & SSJOIN_MAY_SKIP && options->answer != SSJOIN_ANSWER_PAIRS &&
                 options->answer != SSJOIN_ANSWER_HISTOGRAM;
    u64 counted = skips || (options->threshold && options->threshold[0] == '0') ? SSJOIN_UNCOUNTED
                                                                                : pairs.count;
    if (!rows_equal(&trial->rows, &expected) || summary->pairs != counted)
        print_error("answer %d, measure %d at %s, tokens %d: %s\n", options->answer,
                    options->measure, options->threshold ? options->threshold : "none",
                    options->tokens, summary->json);
    assert_rows_equal(&trial->rows, &expected);
    assert_int_equal(summary->pairs, counted);
    trial->pairs = pairs.count;
    assert_int_equal(summary->rows, expected.count);
    if (options->answer == SSJOIN_ANSWER_HISTOGRAM)
        check_bands(summary, &pairs);
    if (options->answer == SSJOIN_ANSWER_CLUSTERS)
        check_cluster_sizes(summary, &expected);
    free(pairs.at);
    free(expected.at);
}

u64 trial_statistic(const struct trial *trial, const char *name)
{
    char key[64];
    (void)snprintf(key, sizeof key, ",\"%s\":", name);
    const char *last = NULL;
    for (const char *at = trial->report.summary.json; (at = strstr(at, key)); at++)
        last = at;
    assert_non_null(last);
    return last ? strtoull(last + strlen(key), NULL, 10) : 0;
}

ssjoin_options random_options(u64 *seed, bool two_inputs, char threshold[16])
{
    ssjoin_options options = {.struct_size = sizeof options, .threshold = threshold};
    options.tokens = random_below(seed, 7) % 5;
    options.measure = random_below(seed, 7);
    if (options.measure == SSJOIN_COVERS && !two_inputs)
        options.measure = SSJOIN_JACCARD;
    options.multiset = random_below(seed, 4) == 0;
    if (options.tokens == SSJOIN_TOKENS_QGRAMS || options.tokens == SSJOIN_TOKENS_PY_STRINGMATCHING)
        options.qgram = random_below(seed, 2) ? 3 : 1 + random_below(seed, 7);
    if (options.tokens == SSJOIN_TOKENS_WORDS)
        options.shingle = random_below(seed, 4);
    if (options.tokens <= SSJOIN_TOKENS_WORDS && random_below(seed, 3) == 0)
        options.keep = random_below(seed, 8);
    /* Small denominators put many pairs exactly on the threshold. */
    u32 den = options.measure == SSJOIN_OVERLAP ? 1 : 2 + random_below(seed, 19);
    u32 num = den == 1 ? 1 + random_below(seed, 12)
                       : den - random_below(seed, 1 + random_below(seed, den));
    do
        options.answer = random_below(seed, 7) % 6;
    while (two_inputs && options.answer == SSJOIN_ANSWER_CLUSTERS);
    /* That is refused if a record is shorter than a token. */
    if (options.measure == SSJOIN_COVERS && options.answer == SSJOIN_ANSWER_UNMATCHED)
        options.qgram = options.shingle = 0;
    if (options.answer == SSJOIN_ANSWER_TOP && random_below(seed, 3) == 0)
        num = 0;
    (void)snprintf(threshold, 16, "%u/%u", num, den);
    options.top = 1 + random_below(seed, random_below(seed, 8) ? 5 : 600);
    options.flags = random_below(seed, 2) ? SSJOIN_MAY_SKIP : 0;
    options.unsorted = random_below(seed, 4) == 0;
    return options;
}

void vary_device(struct device *device, u64 *seed)
{
    struct overrides *forced = &device->overrides;
    device->limits.compute_units = 1 + random_below(seed, 5);
    forced->plan = random_below(seed, 4);
    forced->bits = random_below(seed, 5) ? 64U << random_below(seed, 4) : 0;
    forced->filter = random_below(seed, 3);
    forced->seed = random_below(seed, 3);
    forced->commons = random_below(seed, 3);
    bool tiny = random_below(seed, 3) == 0 && !device->limits.simulator;
    forced->survivors = tiny ? 4 * device->tuning.tile_rows : 0;
    forced->rows = tiny ? 50 + random_below(seed, 500) : 0;
    forced->table = tiny ? 2 : 0;
    forced->slice = tiny ? 300 + random_below(seed, 1000) : 0;
}
