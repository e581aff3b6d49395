#include "link/model.h"

#include <float.h>

/* Of about one token: a lighter value counts less than a whole column. */
#define SHORT_WEIGHT 300.F
#define CODE_WEIGHT 1000. /* of the digits of a short code */
/* A difference in an email address counts so many times. Most of one is a name and a provider,
 * which namesakes share. */
#define EMAIL_STRICTNESS 3.F
#define NEAR_MISS_BITS 3   /* what it costs to agree only in part */
#define USUAL_MISS 0.1     /* before anything is learnt */
#define LEAST_MISS 0.05    /* the sample's pairs were found by agreeing, so they show too few */
#define MOST_NAME_MISS 0.2 /* related pairs that differ in a name more often include relatives */
#define MOST_MISS 0.98
#define RELATED_BITS 3    /* of evidence, at which a pair is as likely related as not */
#define RELATED_PLACES 6U /* of a record's candidates, that are looked at for that */
#define PRIOR_PAIRS 5.    /* imagined besides the sample's */
#define LABEL_PAIRS 4.    /* that a label counts for */
#define AGREES 0.8
#define LEAST_RARITY 0.1 /* bits; agreeing in a column that is all but constant says nothing */
#define ONE_COLUMN_SHARE 0.75

static bool is_present(const struct column_comparison *c)
{
    return c->weights[0] > 0 && c->weights[1] > 0;
}

/* Edits see a typo in a short value better than trigrams do. Strangers share 0.4 of their text, and
 * their dates and numbers often differ in no more than a digit of three. */
static float edit_agreement(const struct column_comparison *c)
{
    float most = (c->has_numbers ? 0.3F : 0.6F) * (float)c->length;
    return is_present(c) && c->length ? 1 - (float)c->edits / most : 0;
}

/* The share of one side's value that the other record has. */
static float cover(const struct column_comparison *c, u32 side, float by_edits)
{
    float share = c->weights[side] > 0 ? c->shared[side] / c->weights[side] : 0;
    share = share > by_edits ? share : by_edits;
    share = share < 1 ? share : 1;
    return c->has_emails ? fmaxf(1 - EMAIL_STRICTNESS * (1 - share), 0) : share;
}

struct agreement {
    double level; /* from 0 to 1 */
    double clash; /* 1 if neither value has much of the other, falling to 0 */
};

static struct agreement agreement_of(const struct column_comparison *c)
{
    float by_edits = edit_agreement(c);
    double covers[2] = {cover(c, 0, by_edits), cover(c, 1, by_edits)};
    return (struct agreement){
        sqrt(covers[0] * covers[1]),
        c->is_replaced ? 1 : within(1.5 - 2.5 * greater(covers[0], covers[1]), 0, 1)};
}

static void cover_records(const struct link_model *model, const struct comparison *comparison,
                          float covers[2])
{
    float found[2] = {0, 0};
    float all[2] = {1e-9F, 1e-9F};
    for (u32 column = 0; column < model->column_count; column++) {
        const struct column_comparison *c = &comparison->columns[column];
        float by_edits = edit_agreement(c);
        for (u32 side = 0; side < 2; side++) {
            float weight = (float)model->columns[column].reliability * c->weights[side] /
                           (c->weights[side] + SHORT_WEIGHT);
            found[side] += weight * cover(c, side, by_edits);
            all[side] += weight;
        }
    }
    for (u32 side = 0; side < 2; side++)
        covers[side] = found[side] / all[side];
}

float similarity_of(const struct link_model *model, const struct comparison *comparison)
{
    float covers[2];
    cover_records(model, comparison, covers);
    float similarity = sqrtf(covers[0] * covers[1]);
    return similarity < 0.99999F ? similarity
                                 : 1; /* sums in two orders differ in their last bits */
}

/* A hit-miss model: a match's value is a copy, or else a stranger's. */
static double likelihood_ratio(double miss, double level, double rarity)
{
    double hit = level > 0 ? exp_2(level * rarity - NEAR_MISS_BITS * (1 - level)) : 0;
    return miss + (1 - miss) * hit * lesser(3 * level, 1);
}

double column_evidence(const struct column_model *model, const struct column_comparison *column)
{
    return is_present(column) ? log_2(likelihood_ratio(greater(model->miss, LEAST_MISS),
                                                       agreement_of(column).level, column->rarity))
                              : 0;
}

static u8 in_steps(double x, double steps)
{
    return (u8)within(x * steps + 0.5, 0, UINT8_MAX);
}

static void describe_words(const struct lacking_words lacking[2], struct link_edge *edge)
{
    double share = lesser(lacking[0].bits / lacking[0].all, lacking[1].bits / lacking[1].all);
    edge->other_words = in_steps(share, SHARE_STEPS);
    edge->other_bits = in_steps(log_2(1 + lesser(lacking[0].bits, lacking[1].bits)), KINSHIP_STEPS);
    edge->other_numbers = lacking[0].has_number && lacking[1].has_number;
    edge->same_words = !lacking[0].columns && !lacking[1].columns;
}

void describe_edge(const struct link_model *model, const struct comparison *comparison,
                   const struct lacking_words lacking[2], struct link_edge *edge)
{
    const struct lacking_words strangers = {20, 25, .columns = NONE};
    describe_words(lacking ? lacking : (struct lacking_words[]){strangers, strangers}, edge);
    double ratio = 1;
    double differing = 0;
    double all = 1e-9;
    double letters[2] = {0, 1e-9}; /* that differ, and all */
    double kin_odds = model->kin / (1 - model->kin);
    for (u32 column = 0; column < model->column_count; column++) {
        const struct column_comparison *c = &comparison->columns[column];
        const struct column_model *m = &model->columns[column];
        if (!is_present(c))
            continue;
        struct agreement a = agreement_of(c);
        ratio *= likelihood_ratio(greater(m->miss, LEAST_MISS), a.level, c->rarity);
        u16 bit = column < MARKED_COLUMNS ? (u16)(1U << column) : 0;
        edge->present |= bit;
        edge->differing |= a.level < AGREES ? bit : 0;
        letters[0] += a.level > 0.999 ? 0 : c->edits;
        letters[1] += a.level > 0.999 && c->rarity < LEAST_RARITY ? 0 : c->length;
        differing += m->reliability * (c->rarity + 1) * a.clash;
        all += m->reliability * (c->rarity + 1);
        kin_odds /=
            a.clash * m->miss / m->kin_miss + (1 - a.clash) * (1 - m->miss) / (1 - m->kin_miss);
    }
    float covers[2];
    cover_records(model, comparison, covers);
    double shared = comparison->shared_digits;
    double evidence = log_2(lesser(ratio, DBL_MAX)) - model->choice_bits;
    edge->evidence = (int16_t)within(EVIDENCE_STEPS * evidence, -INT16_MAX, INT16_MAX);
    edge->containment = in_steps(greater(covers[0], covers[1]), SHARE_STEPS);
    edge->shared_digits = in_steps(shared / (shared + CODE_WEIGHT), SHARE_STEPS);
    edge->other_letters = in_steps(letters[0] / letters[1], SHARE_STEPS);
    edge->disagreement = in_steps(differing / all, SHARE_STEPS);
    edge->kinship = in_steps(log_2(1 + kin_odds), KINSHIP_STEPS);
}

double absent_share(const struct link_model *model, const struct link_edge *edge)
{
    double share = 0;
    for (u32 column = 0; column < min64(model->column_count, MARKED_COLUMNS); column++)
        share += edge->present >> column & 1 ? 0 : model->columns[column].share;
    return share;
}

/* ---- Learning ---- */

struct mean {
    double sum;
    double weight;
};

static void add_to_mean(struct mean *mean, double value, double weight)
{
    mean->sum += weight * value;
    mean->weight += weight;
}

static double mean_of(struct mean mean)
{
    return mean.weight > 0 ? mean.sum / mean.weight : 0;
}

static double clash_rate(struct mean clashes)
{
    add_to_mean(&clashes, USUAL_MISS, PRIOR_PAIRS);
    return mean_of(clashes);
}

struct ranked {
    const struct comparison *comparison;
    double similarity;
};

/* Writes a row's best few, by falling similarity, and returns how many. */
static u32 rank_row(const struct link_model *model, const struct link_sample *sample, u32 row,
                    struct ranked best[RELATED_PLACES + 1])
{
    u32 count = 0;
    for (u32 i = 0; i < sample->counts[row]; i++) {
        struct ranked next = {sampled(sample, row, i),
                              similarity_of(model, sampled(sample, row, i))};
        u32 place = count;
        for (; place > 0 && best[place - 1].similarity < next.similarity; place--)
            best[place] = best[place - 1];
        best[place] = next;
        count += count < RELATED_PLACES;
    }
    return count;
}

static void add_levels(const struct link_model *model, const struct comparison *comparison,
                       double weight, struct mean *levels)
{
    for (u32 column = 0; column < model->column_count; column++)
        if (is_present(&comparison->columns[column]))
            add_to_mean(&levels[column], agreement_of(&comparison->columns[column]).level, weight);
}

/* A column is reliable if it agrees where a record's best candidate stands out from its third, and
 * agrees less with that third. */
static void learn_reliability(const struct link_sample *sample, struct link_model *model)
{
    struct mean levels[2][MAX_COLUMNS] = {0}; /* of rivals, and of matches */
    for (u32 row = 0; row < sample->rows - sample->labelled; row++) {
        struct ranked best[RELATED_PLACES + 1];
        u32 count = rank_row(model, sample, row, best);
        if (count == 0)
            continue;
        double lead = lead_over(best[0].similarity, count > 2 ? best[2].similarity : 0);
        add_levels(model, best[0].comparison, lead * lead, levels[1]);
        if (count > 2)
            add_levels(model, best[2].comparison, lead * lead, levels[0]);
    }
    for (u32 i = 0; i < sample->labelled; i++)
        add_levels(model, sampled(sample, sample->rows - sample->labelled + i, 0), LABEL_PAIRS,
                   levels[sample->labels[i].is_match]);
    for (u32 column = 0; column < model->column_count; column++) {
        add_to_mean(&levels[0][column], 0.3, PRIOR_PAIRS);
        add_to_mean(&levels[1][column], 0.8, PRIOR_PAIRS);
        model->columns[column].reliability =
            greater(mean_of(levels[1][column]) - mean_of(levels[0][column]) / 2, 0.05);
    }
}

/* Over pairs that agree beyond chance. */
struct clashes {
    struct mean all[MAX_COLUMNS];
    struct mean despite_others[MAX_COLUMNS]; /* counted only if two other columns agree */
    struct mean rarity[MAX_COLUMNS];
};

/* One column can give no more bits than it takes to pick a record, so its similarity must do. */
static double relatedness(const struct link_model *model, struct ranked pair)
{
    const struct comparison *comparison = pair.comparison;
    if (model->column_count == 1)
        return within(4 * pair.similarity - 2, 0, 1);
    double evidence = -model->choice_bits - RELATED_BITS;
    for (u32 column = 0; column < model->column_count; column++)
        evidence += column_evidence(&(struct column_model){.miss = USUAL_MISS},
                                    &comparison->columns[column]);
    return probability_of(evidence);
}

static void add_clashes(const struct link_model *model, const struct comparison *comparison,
                        double weight, struct clashes *clashes)
{
    const struct column_comparison *columns = comparison->columns;
    u32 agreeing = 0;
    for (u32 column = 0; column < model->column_count; column++)
        agreeing += is_present(&columns[column]) && agreement_of(&columns[column]).level > AGREES;
    for (u32 column = 0; column < model->column_count; column++) {
        if (!is_present(&columns[column]))
            continue;
        struct agreement a = agreement_of(&columns[column]);
        add_to_mean(&clashes->all[column], a.clash, weight);
        add_to_mean(&clashes->despite_others[column],
                    agreeing > 1 || columns[column].is_replaced ? a.clash : 0, weight);
        add_to_mean(&clashes->rarity[column], columns[column].rarity, weight + 1e-3);
    }
}

/* Related pairs are a mixture of matches and of relatives, such as those of one household. Errors
 * alone seldom change a whole name, so the clashes of names beyond that are the relatives'. */
static void split_clashes(const struct clashes *clashes, u32 names, struct link_model *model)
{
    for (u32 column = 0; column < model->column_count; column++) {
        double rate = clash_rate(clashes->despite_others[column]);
        if (names >> column & 1)
            model->kin = within((rate - MOST_NAME_MISS) / (MOST_MISS - MOST_NAME_MISS), model->kin,
                                MOST_MISS);
    }
    double kin = model->kin;
    for (u32 column = 0; column < model->column_count; column++) {
        struct column_model *m = &model->columns[column];
        double rate = lesser(clash_rate(clashes->all[column]), MOST_MISS);
        bool is_name = kin > 0 && names >> column & 1;
        m->miss = greater(lesser(rate, MOST_NAME_MISS),
                          is_name ? 0 : (rate - kin * MOST_MISS) / (1 - kin));
        m->kin_miss =
            kin > 0 ? within((rate - (1 - kin) * m->miss) / kin, m->miss, MOST_MISS) : m->miss;
        m->rarity = mean_of(clashes->rarity[column]);
    }
}

static void share_bits(const struct clashes *clashes, struct link_model *model)
{
    double all = 1e-9;
    for (u32 column = 0; column < model->column_count; column++)
        all += clashes->rarity[column].sum;
    for (u32 column = 0; column < model->column_count; column++) {
        model->columns[column].share = clashes->rarity[column].sum / all;
        model->has_one_column |= model->columns[column].share >= ONE_COLUMN_SHARE;
    }
}

static void learn_misses(const struct link_sample *sample, u32 names, struct link_model *model)
{
    struct clashes clashes = {0};
    double related = 1;
    u32 rows = sample->rows - sample->labelled;
    for (u32 row = 0; row < rows; row++) {
        struct ranked best[RELATED_PLACES + 1];
        double most = 0;
        for (u32 i = 0, count = rank_row(model, sample, row, best); i < count; i++) {
            double weight = relatedness(model, best[i]);
            add_clashes(model, best[i].comparison, weight, &clashes);
            most = greater(most, weight);
        }
        related += most;
    }
    model->related = related / (rows + 2);
    share_bits(&clashes, model);
    split_clashes(&clashes, names, model);
}

void learn_model(const struct link_records *records, const struct link_sample *sample,
                 struct link_model *model)
{
    *model = (struct link_model){records->columns.count,
                                 .choice_bits = log_2(greater(records->distinct[1], 1))};
    for (u32 column = 0; column < model->column_count; column++)
        model->columns[column].reliability = 1;
    learn_reliability(sample, model);
    learn_reliability(sample, model);
    learn_misses(sample, records->columns.names, model);
}
