/* One call, from the request to its summary. */
#ifndef SSJOIN_API_RUN_H
#define SSJOIN_API_RUN_H

#include "base/text.h"
#include "index/lookup.h"
#include "index/shortlist.h"

/* What outlives a run. */
struct report {
    bool valid;
    ssjoin_summary summary;
    void *link;    /* holds the summary's */
    u64 shortlist; /* one more than its records, if the right input was narrowed to one */
    struct bands bands;
    struct text devices;
    struct text json;
    struct text frequencies;
};

void report_clear(struct report *report);

/* One call's use of some devices, the best first. */
struct run {
    struct worker *workers;
    u32 count;
    struct monitor monitor; /* has its error */
    struct store store;
    struct report *report;
};

typedef void job_fn(struct run *run, const void *arguments);

/* Does a job, and writes the report. */
bool run_job(struct device *const *devices, u32 count, job_fn *job, const void *arguments,
             struct report *report, ssjoin_error *error);

struct store store_for(const ssjoin_options *options);

/* A job first gives the run the limits and the progress of checked options. */
void run_prepare(struct run *run, const ssjoin_options *options);

/* Then it may deliver an answer. `vocabulary` has any frequencies that the question has. */
void run_question(struct run *run, const struct question *question, struct source *source,
                  struct vocabulary *vocabulary);

/* The same, where the host verifies the pairs of a list. */
void run_shortlist(struct run *run, const struct lookup *lookup, struct source *source,
                   const struct shortlist *list);

/* As ssjoin_run. */
bool run_join(struct device *const *devices, u32 count, const ssjoin_input *left,
              const ssjoin_input *right, const ssjoin_options *options, struct report *report,
              ssjoin_error *error);

/* ---- statistics.c: fills in the summary's `device` and `json` ---- */

bool report_statistics(struct report *report, const struct worker *workers, u32 count);

#endif
