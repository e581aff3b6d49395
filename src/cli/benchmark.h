/* --benchmark: the self-test and a few checked joins on each chosen device, as a Markdown table. */
#ifndef CLI_BENCHMARK_H
#define CLI_BENCHMARK_H

#include <ssjoin.h>

/* A failure is a row of the table, and the others go on. `error` gets the first. */
bool benchmark_print(const ssjoin_context_options *chosen, ssjoin_error *error);

#endif
