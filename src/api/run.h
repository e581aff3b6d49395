/* One join, from the request to its summary. */
#ifndef SSJOIN_API_RUN_H
#define SSJOIN_API_RUN_H

#include "base/text.h"
#include "run/worker.h"

/* What outlives a run. */
struct report {
    bool valid;
    ssjoin_summary summary;
    bool has_cut;
    struct bands bands;
    struct text devices;
    struct text json;
    struct text frequencies;
};

void report_clear(struct report *report);

/* As ssjoin_run, on the given devices, the best first. */
bool run_join(struct device *const *devices, u32 count, const ssjoin_input *left,
              const ssjoin_input *right, const ssjoin_options *options, struct report *report,
              ssjoin_error *error);

/* ---- statistics.c: fills in the summary's `device` and `json` ---- */

bool report_statistics(struct report *report, const struct worker *workers, u32 count);

#endif
