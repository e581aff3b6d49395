/* What a run is asked, once checked. */
#ifndef SSJOIN_ANSWER_QUESTION_H
#define SSJOIN_ANSWER_QUESTION_H

#include "corpus/corpus.h"

struct question {
    ssjoin_options options; /* with all defaults filled in */
    struct rule rule;
    bool no_threshold; /* the rule takes every score above 0 */
    struct tokenization tokenization;
};

static inline bool may_skip(const struct question *question)
{
    return question->options.flags & SSJOIN_MAY_SKIP;
}

/* Whether the options bring all the frequencies that count. */
static inline bool has_frequencies(const struct question *question)
{
    return question->options.frequencies_size &&
           question->options.answer != SSJOIN_ANSWER_FREQUENCIES;
}

#endif
