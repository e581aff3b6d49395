/* What a run is asked, once checked. */
#ifndef SSJOIN_ANSWER_QUESTION_H
#define SSJOIN_ANSWER_QUESTION_H

#include "corpus/unicode.h"
#include "search/terms.h"

/* A run that would hold more sorted rows than this is cancelled, before any is delivered. */
struct row_limit {
    u64 most;
    bool is_passed;
};

struct question {
    ssjoin_options options; /* with all defaults filled in */
    struct rule rule;
    bool no_threshold;    /* the rule takes every score above 0 */
    bool has_frequencies; /* all that count are known before the run */
    bool is_dedup_stage;
    struct row_limit *row_limit; /* may be NULL */
    struct tokenization tokenization;
    struct requirement requirements[SSJOIN_MAX_REQUIREMENTS];
};

static inline bool may_skip(const struct question *question)
{
    return question->options.flags & SSJOIN_MAY_SKIP;
}

/* The rule of a link is about its confidence. */
static inline bool is_link(const struct question *question)
{
    return question->options.flags & SSJOIN_LINK;
}

static inline bool has_bands(const struct question *question)
{
    return question->options.answer == SSJOIN_ANSWER_HISTOGRAM ||
           question->options.flags & SSJOIN_BANDS;
}

static inline bool joins(const ssjoin_options *options)
{
    return options->answer < SSJOIN_ANSWER_SIZES || options->answer == SSJOIN_ANSWER_DEDUP;
}

static inline bool deduplicates(const ssjoin_options *options)
{
    return options->answer == SSJOIN_ANSWER_DEDUP || options->flags & SSJOIN_DEDUP_LEFT;
}

/* Whether a search for right records within left ones can miss one that is shorter than a token,
 * and so is one of its own. */
static inline bool may_miss_short(const struct question *question)
{
    const ssjoin_options *options = &question->options;
    bool screens = options->answer == SSJOIN_ANSWER_UNMATCHED && !question->is_dedup_stage &&
                   !(options->flags & SSJOIN_DEDUP_LEFT);
    return (options->measure == SSJOIN_COVERS
                ? joins(options)
                : options->measure == SSJOIN_CONTAINMENT && screens) &&
           (options->shingle > 1 ||
            (options->tokens == SSJOIN_TOKENS_QGRAMS && question->tokenization.grammar.length > 3));
}

static inline bool gives_pairs(const ssjoin_options *options)
{
    return options->answer == SSJOIN_ANSWER_PAIRS || options->answer == SSJOIN_ANSWER_TOP ||
           options->answer == SSJOIN_ANSWER_ONE_TO_ONE;
}

/* Rows that are only counted need no order either. */
static inline bool in_any_order(const struct question *question)
{
    const ssjoin_options *options = &question->options;
    return options->answer == SSJOIN_ANSWER_PAIRS && !is_link(question) &&
           (options->unsorted || !options->on_batch);
}

/* The variant of kernels/corpus/unicode.h that folds block keys, and q-grams and words. */
static inline u32 fold_variant(const ssjoin_options *options)
{
    return options->keep + (options->fold == SSJOIN_FOLD_NAMES ? FOLD_NAMES : 0);
}

#endif
