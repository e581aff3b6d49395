/* The arguments that say which lines are generated. The checker must read them as the generator
 * does. */
#ifndef BENCH_RECIPE_H
#define BENCH_RECIPE_H

#include "corpus.h"

#include <getopt.h>
#include <stdbool.h>

typedef struct generator_recipe {
    const char *corpus_path;
    uint64_t seed;
    uint32_t lines;
} recipe;

#define DEFAULT_RECIPE ((recipe){.seed = 1})

/* For getopt_long. */
/* clang-format off */
#define RECIPE_OPTIONS {"corpus", required_argument, NULL, 'c'}, {"seed", required_argument, NULL, 's'}
/* clang-format on */

/* Takes what getopt_long returned, if it is one of those. */
bool recipe_take_option(recipe *given, int option);

void recipe_take_lines(recipe *given, const char *argument);

corpus recipe_corpus(recipe given);

#endif
