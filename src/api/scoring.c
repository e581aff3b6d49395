#include "api/scoring.h"

#include "measure/threshold.h"

#define KEEP_ALL (SSJOIN_KEEP_CASE | SSJOIN_KEEP_ACCENTS | SSJOIN_KEEP_PUNCTUATION)

_Static_assert((int)SSJOIN_COSINE == MEASURE_COSINE &&
                   (int)SSJOIN_JARO_WINKLER == MEASURE_JARO_WINKLER,
               "the public measures are the kernels'");

static bool read_grammar(const ssjoin_options *o, struct grammar *grammar, ssjoin_error *error)
{
    u32 q = o->qgram ? o->qgram : 3;
    u32 words = o->shingle ? o->shingle : 1;
    bool folds = o->tokens == SSJOIN_TOKENS_QGRAMS || o->tokens == SSJOIN_TOKENS_WORDS;
    if (q > SSJOIN_MAX_GRAM || words > SSJOIN_MAX_GRAM)
        return error_misuse(error, "a q-gram or shingle can be at most %u long", SSJOIN_MAX_GRAM);
    if (words > 1 && o->tokens != SSJOIN_TOKENS_WORDS)
        return error_misuse(error,
                            "shingles are made of words, so they need the tokens to be words");
    if (o->keep > KEEP_ALL)
        return error_misuse(error, "unknown bits in keep: %u", o->keep);
    if (o->keep && !folds)
        return error_misuse(error, "keep applies only to q-grams and words");
    if ((u32)o->fold > SSJOIN_FOLD_NAMES)
        return error_misuse(error, "unknown fold: %d", (int)o->fold);
    if (o->fold && !folds)
        return error_misuse(error, "fold applies only to q-grams and words");
    switch (o->tokens) {
    case SSJOIN_TOKENS_QGRAMS:
        *grammar = (struct grammar){fold_variant(o), SPLIT_GRAMS, q, 1, 0};
        return true;
    case SSJOIN_TOKENS_WORDS:
        *grammar = (struct grammar){fold_variant(o), SPLIT_WORDS, words, 1, 0};
        return true;
    case SSJOIN_TOKENS_INTS:
        *grammar = (struct grammar){FOLD_BLANKS, SPLIT_INTS, 1, 1, 0};
        return true;
    case SSJOIN_TOKENS_PG_TRGM:
        *grammar = (struct grammar){FOLD_PG_TRGM, SPLIT_GRAMS, 3, 2, 0};
        return q == 3 || error_misuse(error, "pg_trgm has only trigrams, so q cannot be %u", q);
    case SSJOIN_TOKENS_PY_STRINGMATCHING:
        *grammar = (struct grammar){FOLD_NOTHING, SPLIT_GRAMS, q, 0, q - 1};
        return true;
    }
    return error_misuse(error, "unknown kind of tokens: %d", (int)o->tokens);
}

static struct tokenization tokenization_for(const ssjoin_options *o, u32 measure,
                                            struct grammar tokens)
{
    if (compares_texts(measure))
        return (struct tokenization){{fold_variant(o), SPLIT_GRAMS, 1, 1, 0}, .texts = true};
    return (struct tokenization){tokens, .multiset = o->multiset};
}

static bool read_rule(struct question *question, ssjoin_error *error)
{
    const ssjoin_options *o = &question->options;
    bool limited = o->flags & SSJOIN_LIMIT_EDITS;
    if (limited && !counts_edits(o->measure))
        return error_misuse(error, "max-edits needs the measure levenshtein, osa or indel");
    question->no_threshold = o->threshold ? threshold_is_zero(o->threshold) : is_link(question);
    if (question->no_threshold)
        question->rule = rule_above_zero(o->measure);
    else if (limited && !o->threshold)
        question->rule = (struct rule){0, 1, .measure = o->measure};
    else if (!rule_from_threshold(o->threshold, o->measure, &question->rule, error))
        return false;
    if (limited)
        question->rule = limit_edits(question->rule, o->max_edits);
    return !question->no_threshold || o->answer == SSJOIN_ANSWER_TOP || is_link(question) ||
           error_misuse(error, "the threshold must be above 0, except for a top or a link");
}

static bool read_requirement(const ssjoin_requirement *given, u32 number, struct rule *rule,
                             ssjoin_error *error)
{
    ssjoin_error why = {0};
    if ((u32)given->measure > SSJOIN_EDITS || given->measure == SSJOIN_TFIDF ||
        given->measure == SSJOIN_COVERS)
        error_misuse(&why, "its measure must be one without weights or a direction");
    else if (given->measure == SSJOIN_EDITS)
        rule_from_edits(given->threshold, rule, &why);
    else
        rule_from_threshold(given->threshold, given->measure, rule, &why);
    return why.status == SSJOIN_OK ||
           error_misuse(error, "requirement %u: %.1000s", number + 1, why.message);
}

/* Returns in *has_tokens whether any of them has. */
static bool read_requirements(struct question *question, struct grammar tokens, bool *has_tokens,
                              ssjoin_error *error)
{
    const ssjoin_options *o = &question->options;
    if (o->requirement_count > SSJOIN_MAX_REQUIREMENTS)
        return error_misuse(error, "there can be at most %u requirements", SSJOIN_MAX_REQUIREMENTS);
    if (o->requirement_count && !o->requirements)
        return error_misuse(error, "requirement_count is set but requirements is NULL");
    for (u32 i = 0; i < o->requirement_count; i++) {
        struct requirement *requirement = &question->requirements[i];
        if (!read_requirement(&o->requirements[i], i, &requirement->rule, error))
            return false;
        requirement->may_be_missing = o->may_be_missing >> i & 1;
        /* Copies are taken to meet every rule, and too few tokens would not meet this one. */
        if (requirement->may_be_missing && requirement->rule.measure == MEASURE_OVERLAP)
            return error_misuse(error, "requirement %u: overlap cannot let a missing value pass",
                                i + 1);
        requirement->tokenization = tokenization_for(o, requirement->rule.measure, tokens);
        *has_tokens |= !requirement->tokenization.texts;
    }
    return true;
}

bool read_scoring(struct question *question, ssjoin_error *error)
{
    ssjoin_options *o = &question->options;
    struct grammar tokens = {0};
    bool has_tokens = !compares_texts(o->measure);
    if ((u32)o->measure > SSJOIN_EDITS)
        return error_misuse(error, "unknown measure: %d", (int)o->measure);
    if (o->measure > SSJOIN_INDEL)
        return error_misuse(error, "jaro-winkler and edits serve only in a requirement");
    if (o->frequencies_size && !o->frequencies)
        return error_misuse(error, "frequencies_size is set but frequencies is NULL");
    if (!read_rule(question, error) || !read_grammar(o, &tokens, error) ||
        !read_requirements(question, tokens, &has_tokens, error))
        return false;
    if (!has_tokens && (o->tokens || o->qgram || o->shingle || o->multiset))
        return error_misuse(error,
                            "levenshtein, osa and indel compare characters, so tokens, qgram, "
                            "shingle and multiset do not apply");
    bool counts = o->answer == SSJOIN_ANSWER_FREQUENCIES;
    bool of_tokens = counts || o->answer == SSJOIN_ANSWER_SETS;
    question->tokenization = tokenization_for(o, of_tokens ? MEASURE_JACCARD : o->measure, tokens);
    question->tokenization.weighted = (o->measure == SSJOIN_TFIDF && joins(o)) || counts;
    question->tokenization.multiset |= question->tokenization.weighted;
    question->has_frequencies = o->frequencies_size && !counts;
    o->requirement_count = joins(o) ? o->requirement_count : 0;
    return true;
}
