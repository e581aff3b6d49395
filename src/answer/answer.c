#include "answer/answer.h"

#include <stdlib.h>

void *answer_allocate(struct answer base, size_t size)
{
    struct answer *answer = calloc(1, size);
    if (answer)
        *answer = base;
    else
        error_no_memory(&base.monitor->error);
    return answer;
}

void *answer_array(struct answer *answer, u64 count, size_t size)
{
    return store_allocate(answer->store, count, size, &answer->monitor->error);
}

struct answer *answer_create(struct answer base)
{
    base.needs_members = true;
    switch (base.question->options.answer) {
    case SSJOIN_ANSWER_PAIRS:
        return pairs_answer(base);
    case SSJOIN_ANSWER_TOP:
        return top_answer(base);
    case SSJOIN_ANSWER_ONE_TO_ONE:
        return one_to_one_answer(base);
    case SSJOIN_ANSWER_CLUSTERS:
        return clusters_answer(base);
    case SSJOIN_ANSWER_UNMATCHED:
        return unmatched_answer(base);
    case SSJOIN_ANSWER_HISTOGRAM:
        return histogram_answer(base);
    case SSJOIN_ANSWER_SIZES: /* these search nothing, and the run writes their results */
    case SSJOIN_ANSWER_SETS:
    case SSJOIN_ANSWER_FREQUENCIES:
    case SSJOIN_ANSWER_DEDUP: /* made from other answers */
        break;
    }
    return answer_allocate(base, sizeof base);
}
