#include "exec/strata.h"

#include <stdlib.h>

#define MOST_TOTAL 2.5

static int compare_sizes(const void *x, const void *y)
{
    return (*(const u32 *)x > *(const u32 *)y) - (*(const u32 *)x < *(const u32 *)y);
}

struct strata cut_strata(struct rule rule, u32 *sizes, u32 count, double share)
{
    struct strata strata = {0};
    double tokens = 1;
    if (share >= 1)
        return (struct strata){{{{0, NONE}, 1}}, 1, 1};
    qsort(sizes, count, sizeof *sizes, compare_sizes);
    for (u32 i = 0; i < count; i++)
        tokens += sizes[i];
    /* `next` is the least size that no stratum has had as the larger of a match. */
    for (u32 first = 0, next = 1; strata.count < MAX_STRATA;) {
        struct stratum stratum = {{partner_sizes(rule, next).low, NONE}, 0};
        while (first < count && sizes[first] < stratum.sizes.low)
            first++;
        u32 end = first;
        for (; end < count && stratum.share + sizes[end] / tokens <= share; end++)
            stratum.share += sizes[end] / tokens;
        strata.total += stratum.share;
        if (strata.total > MOST_TOTAL || (end < count && sizes[end] <= next))
            break;
        if (end < count) {
            next = sizes[end];
            stratum.sizes.high = next - 1;
        }
        strata.each[strata.count++] = stratum;
        if (end == count)
            return strata;
    }
    return (struct strata){0};
}
