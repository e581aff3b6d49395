/* What a run is asked, once checked. */
#ifndef SSJOIN_ANSWER_QUESTION_H
#define SSJOIN_ANSWER_QUESTION_H

#include "corpus/corpus.h"

struct question {
    ssjoin_options options; /* with all defaults filled in */
    struct rule rule;
    struct tokenization tokenization;
};

static inline bool may_skip(const struct question *question)
{
    return question->options.flags & SSJOIN_MAY_SKIP;
}

#endif
