/* What is said on standard error when a join has ended. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "printer.h"

struct timings {
    double read_ms;
    double open_ms;
    double write_ms;
    double total_ms;
};

/* A line for people on a terminal, the cut of --link, and the JSON of --stats. */
void summary_print(const struct printer *printer, const ssjoin_summary *summary,
                   const struct timings *timings);

/* After rows were added to an index. */
void summary_print_stored(const struct intent *intent, const ssjoin_summary *summary,
                          const struct timings *timings);

#endif
