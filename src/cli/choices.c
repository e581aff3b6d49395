#include "choices.h"

#include "io/format.h"

#include <ssjoin.h>

/* clang-format off */
#define MEASURES_OF_SETS \
    {"jaccard", SSJOIN_JACCARD}, {"cosine", SSJOIN_COSINE}, {"dice", SSJOIN_DICE}, \
    {"containment", SSJOIN_CONTAINMENT}, {"overlap", SSJOIN_OVERLAP}
#define MEASURES_OF_TEXTS \
    {"levenshtein", SSJOIN_LEVENSHTEIN}, {"osa", SSJOIN_OSA}, {"indel", SSJOIN_INDEL}

const struct choice measures[] = {
    MEASURES_OF_SETS, {"covers", SSJOIN_COVERS}, {"tfidf", SSJOIN_TFIDF}, MEASURES_OF_TEXTS,
    {NULL, 0}};

const struct choice required_measures[] = {
    MEASURES_OF_SETS, MEASURES_OF_TEXTS, {"edits", SSJOIN_EDITS},
    {"jaro-winkler", SSJOIN_JARO_WINKLER}, {NULL, 0}};
/* clang-format on */

const struct choice token_kinds[] = {{"qgrams", SSJOIN_TOKENS_QGRAMS},
                                     {"words", SSJOIN_TOKENS_WORDS},
                                     {"ints", SSJOIN_TOKENS_INTS},
                                     {"pg_trgm", SSJOIN_TOKENS_PG_TRGM},
                                     {"py_stringmatching", SSJOIN_TOKENS_PY_STRINGMATCHING},
                                     {NULL, 0}};

const struct choice keepable[] = {{"case", SSJOIN_KEEP_CASE},
                                  {"accents", SSJOIN_KEEP_ACCENTS},
                                  {"punctuation", SSJOIN_KEEP_PUNCTUATION},
                                  {NULL, 0}};

const struct choice folds[] = {{"names", SSJOIN_FOLD_NAMES}, {NULL, 0}};

const struct choice formats[] = {{"lines", FORMAT_LINES},
                                 {"csv", FORMAT_CSV},
                                 {"tsv", FORMAT_TSV},
                                 {"jsonl", FORMAT_JSONL},
                                 {NULL, 0}};

const char *choice_name(const struct choice *choices, unsigned value)
{
    while (choices->name && choices->value != value)
        choices++;
    return choices->name;
}
