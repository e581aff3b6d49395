#include "recipe.h"

#include <inttypes.h>

bool recipe_take_option(recipe *given, int option)
{
    if (option == 'c')
        given->corpus_path = optarg;
    else if (option == 's')
        given->seed = parse_number(optarg, "--seed");
    else
        return false;
    return true;
}

void recipe_take_lines(recipe *given, const char *argument)
{
    uint64_t lines = parse_number(argument, "LINES");
    if (lines > UINT32_MAX)
        die("LINES must be at most %" PRIu32, UINT32_MAX);
    given->lines = (uint32_t)lines;
}

corpus recipe_corpus(recipe given)
{
    return given.corpus_path ? corpus_read(given.corpus_path) : corpus_invent(given.seed);
}
