/* Reads how records are to be scored: their tokens, the measure, the threshold and requirements. */
#ifndef SSJOIN_API_SCORING_H
#define SSJOIN_API_SCORING_H

#include "answer/question.h"

/* Fills the rest of a question from its options. */
bool read_scoring(struct question *question, ssjoin_error *error);

#endif
