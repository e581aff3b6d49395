#include "support/twin_scores.h"

#include <math.h>

__extension__ typedef unsigned __int128 wide;

/* For TF-IDF, `common` is the dot product, and `a` and `b` are the sums of squares. */
static void as_fraction(ssjoin_measure measure, wide common, wide a, wide b, wide fraction[2])
{
    const wide all[][2] = {
        [SSJOIN_JACCARD] = {common, a + b - common},
        [SSJOIN_COSINE] = {common * common, a * b},
        [SSJOIN_DICE] = {2 * common, a + b},
        [SSJOIN_CONTAINMENT] = {common, a < b ? a : b},
        [SSJOIN_OVERLAP] = {common, 1},
        [SSJOIN_COVERS] = {common, b},
        [SSJOIN_TFIDF] = {common * common, a * b},
    };
    memcpy(fraction, all[measure], sizeof all[0]);
}

static double similarity(ssjoin_measure measure, u64 common, u64 a, u64 b)
{
    wide fraction[2];
    as_fraction(measure, common, a, b, fraction);
    double value = (double)fraction[0] / (double)fraction[1];
    return measure == SSJOIN_COSINE || measure == SSJOIN_TFIDF ? sqrt(value) : value;
}

bool reaches(ssjoin_measure measure, u64 common, u64 a, u64 b, u64 num, u64 den)
{
    wide fraction[2];
    as_fraction(measure, common, a, b, fraction);
    if (measure == SSJOIN_COSINE || measure == SSJOIN_TFIDF) {
        num *= num;
        den *= den;
    }
    return common > 0 && fraction[0] * den >= fraction[1] * num;
}

u32 count_common(const u32 *x, u32 x_count, const u32 *y, u32 y_count)
{
    u32 common = 0;
    for (u32 i = 0, j = 0; i < x_count && j < y_count;) {
        u32 least = x[i] < y[j] ? x[i] : y[j];
        common += x[i] == y[j];
        i += x[i] == least;
        j += y[j] == least;
    }
    return common;
}

/* By id. The bags are sorted. */
static u64 *weigh(const struct ids *bags, u32 count, u32 ids)
{
    u64 *weights = allocate(ids, sizeof *weights);
    double filled = 0;
    for (const struct ids *bag = bags; bag < bags + count; bag++) {
        filled += bag->count > 0;
        for (u32 i = 0; i < bag->count; i++)
            weights[bag->at[i]] += i == 0 || bag->at[i] != bag->at[i - 1];
    }
    for (u32 id = 0; id < ids; id++)
        weights[id] = (u64)nearbyint(256 * (log((1 + filled) / (1 + (double)weights[id])) + 1));
    return weights;
}

static u64 dot_product(struct ids x, struct ids y, const u64 *weights)
{
    u64 dot = 0;
    for (u32 i = 0, j = 0; i < x.count && j < y.count;) {
        u32 least = x.at[i] < y.at[j] ? x.at[i] : y.at[j];
        u64 in_x = 0;
        u64 in_y = 0;
        for (; i < x.count && x.at[i] == least; i++)
            in_x += weights[least];
        for (; j < y.count && y.at[j] == least; j++)
            in_y += weights[least];
        dot += in_x * in_y;
    }
    return dot;
}

static u32 distance(ssjoin_measure measure, struct ids x, struct ids y)
{
    u32 *cells = allocate(3 * ((size_t)y.count + 1), sizeof *cells);
    u32 *rows[3] = {cells, cells + y.count + 1, cells + 2 * ((size_t)y.count + 1)};
    for (u32 i = 0; i <= x.count; i++) {
        u32 *row = rows[i % 3];
        const u32 *old = rows[(i + 2) % 3];
        for (u32 j = 0; j <= y.count; j++) {
            row[j] = i + j;
            if (i == 0 || j == 0)
                continue;
            u32 replacing = x.at[i - 1] == y.at[j - 1] ? 0 : measure == SSJOIN_INDEL ? 2 : 1;
            row[j] = (u32)min64(min64(old[j], row[j - 1]) + 1, old[j - 1] + replacing);
            if (measure == SSJOIN_OSA && i > 1 && j > 1 && x.at[i - 1] == y.at[j - 2] &&
                x.at[i - 2] == y.at[j - 1])
                row[j] = (u32)min64(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    u32 found = rows[x.count % 3][y.count];
    free(cells);
    return found;
}

static void jaro_winkler(struct ids x, struct ids y, u64 fraction[2])
{
    bool *taken = allocate(y.count, sizeof *taken);
    u32 *common = allocate(x.count, sizeof *common);
    u32 window = (u32)max64(max64(x.count, y.count) / 2, 1) - 1;
    u64 m = 0;
    for (u32 i = 0; i < x.count; i++) {
        u32 j = i > window ? i - window : 0;
        while (j < y.count && (taken[j] || y.at[j] != x.at[i]))
            j++;
        if (j < y.count && j <= i + window) {
            taken[j] = true;
            common[m++] = x.at[i];
        }
    }
    u64 misplaced = 0;
    for (u32 j = 0, k = 0; j < y.count; j++)
        misplaced += taken[j] && y.at[j] != common[k++];
    u64 prefix = 0;
    while (prefix < min64(min64(x.count, y.count), 4) && x.at[prefix] == y.at[prefix])
        prefix++;
    u64 jaro = m * y.count * m + m * x.count * m + (m - misplaced / 2) * x.count * y.count;
    u64 whole = max64(3 * m * x.count * y.count, 1);
    fraction[0] = 10 * jaro > 7 * whole ? (10 - prefix) * jaro + prefix * whole : 10 * jaro;
    fraction[1] = 10 * whole;
    free(taken);
    free(common);
}

static struct plain_score compare_texts(const struct scorer *scorer, struct ids x, struct ids y)
{
    struct plain_score score = {0};
    u64 fraction[2] = {0, scorer->measure == SSJOIN_INDEL ? x.count + y.count
                                                          : max64(x.count, y.count)};
    if (scorer->measure == SSJOIN_JARO_WINKLER) {
        jaro_winkler(x, y, fraction);
    } else {
        score.edits = distance(scorer->measure, x, y);
        fraction[0] = fraction[1] - score.edits;
    }
    score.value =
        scorer->measure == SSJOIN_EDITS ? score.edits : (double)fraction[0] / (double)fraction[1];
    score.matches = score.edits <= scorer->most_edits &&
                    (scorer->takes_zero ||
                     (fraction[0] > 0 && fraction[0] * scorer->den >= fraction[1] * scorer->num));
    return score;
}

struct scorer scorer_make(const struct strings *left, const struct strings *right,
                          const ssjoin_options *options, ssjoin_requirement rule)
{
    struct scorer scorer = {rule.measure, .takes_zero = true, .most_edits = NONE,
                            .count = left->count + (right ? right->count : 0)};
    if (rule.measure == SSJOIN_EDITS) {
        scorer.most_edits = (u32)strtoul(rule.threshold, NULL, 10);
    } else if (rule.threshold) {
        char *slash;
        scorer.num = strtoull(rule.threshold, &slash, 10);
        scorer.den = strtoull(slash + 1, NULL, 10);
        scorer.takes_zero = false;
    }
    bool weighted = rule.measure == SSJOIN_TFIDF;
    struct twin_dictionary dictionary = {0};
    struct ids *sets = scorer.sets = allocate(scorer.count, sizeof *sets);
    for (u32 r = 0; r < scorer.count; r++) {
        const struct strings *strings = r < left->count || !right ? left : right;
        u32 row = r < left->count ? r : r - left->count;
        sets[r] = rule.measure > SSJOIN_TFIDF
                      ? twin_text(options->keep, strings, row)
                      : (weighted ? twin_tokens : twin_set)(&dictionary, options, strings, row);
        if (weighted && sets[r].count)
            qsort(sets[r].at, sets[r].count, sizeof(u32), compare_u32);
    }
    scorer.weights = weighted ? weigh(sets, scorer.count, dictionary.count) : NULL;
    scorer.sizes = allocate(scorer.count, sizeof(u64));
    for (u32 r = 0; r < scorer.count; r++)
        scorer.sizes[r] = weighted ? dot_product(sets[r], sets[r], scorer.weights) : sets[r].count;
    twin_dictionary_free(&dictionary);
    return scorer;
}

struct plain_score scorer_compare(const struct scorer *scorer, u32 i, u32 j)
{
    struct ids x = scorer->sets[i];
    struct ids y = scorer->sets[j];
    if (x.count == 0 || y.count == 0)
        return (struct plain_score){0};
    if (scorer->measure > SSJOIN_TFIDF)
        return compare_texts(scorer, x, y);
    u64 common = scorer->weights ? dot_product(x, y, scorer->weights)
                                 : count_common(x.at, x.count, y.at, y.count);
    if (!reaches(scorer->measure, common, scorer->sizes[i], scorer->sizes[j], scorer->num,
                 scorer->den))
        return (struct plain_score){0};
    return (struct plain_score){
        true, similarity(scorer->measure, common, scorer->sizes[i], scorer->sizes[j])};
}

void scorer_free(struct scorer *scorer)
{
    for (u32 r = 0; r < scorer->count; r++)
        free(scorer->sets[r].at);
    free(scorer->sets);
    free(scorer->sizes);
    free(scorer->weights);
}
