/* Writes ssjoin_cl/_keywords.py: the option table, and the keywords of each function as types. */
#include "tools/describe_python.h"

#include <stdio.h>

#include "query/options.h"

#define ASKS(name) SSJOIN_ASKS_##name
#define STORES (ASKS(SAVE) | ASKS(ADD) | ASKS(REMOVE))
#define INDEXES (ASKS(SEARCH) | STORES)
/* These decide the type that a function returns, so its overloads name them. */
#define FORMS (ASKS(CLUSTERS) | ASKS(DEDUP) | ASKS(UNMATCHED) | ASKS(HISTOGRAM) | ASKS(COUNT))

struct function {
    const char *keywords;
    uint32_t asks;
    uint32_t may_ask;
    uint32_t left_out; /* the options that ask for any of these */
};

static const struct function functions[] = {
    {"JoinKeywords", 0, ASKS(RIGHT) | ASKS(SEARCH), FORMS | ASKS(LINK) | STORES},
    {"LinkKeywords", ASKS(LINK), ASKS(RIGHT) | ASKS(SEARCH), FORMS | ASKS(LINK)},
    {"ClusterKeywords", ASKS(CLUSTERS), ASKS(LINK), FORMS},
    {"DedupKeywords", ASKS(DEDUP), INDEXES | ASKS(LINK), FORMS},
    {"BuildKeywords", ASKS(SAVE) | ASKS(NO_JOIN), 0, FORMS | INDEXES},
    {"AddKeywords", ASKS(ADD), ASKS(DEDUP), FORMS | INDEXES},
    {"RemoveKeywords", ASKS(REMOVE) | ASKS(NO_JOIN), 0, FORMS | INDEXES},
    {"SearchKeywords", ASKS(SEARCH), ASKS(DEDUP) | ASKS(LINK), INDEXES},
};

static const char *const type_names[] = {
    [SSJOIN_OPTION_FLAG] = "Flag",       [SSJOIN_OPTION_INTEGER] = "Integer",
    [SSJOIN_OPTION_NUMBER] = "Number",   [SSJOIN_OPTION_SIZE] = "Size",
    [SSJOIN_OPTION_CHOICE] = "Choice",   [SSJOIN_OPTION_TEXT] = "Text",
    [SSJOIN_OPTION_COLUMN] = "Column",   [SSJOIN_OPTION_RULE] = "Rule",
    [SSJOIN_OPTION_DEVICES] = "Devices", [SSJOIN_OPTION_PATH] = "Path",
    [SSJOIN_OPTION_TABLE] = "Flag"};

static void write_keyword(const ssjoin_option *option)
{
    const char *type = type_names[option->type];
    printf("    %s: ", option->name);
    if (option->is_list) {
        printf("v.%s | Sequence[v.%s]", type, type);
    } else if (option->type == SSJOIN_OPTION_CHOICE) {
        for (size_t i = 0; option->choices[i]; i++)
            printf("%s\"%s\"", i ? ", " : "Literal[", option->choices[i]);
        printf("]");
    } else {
        printf("v.%s", type);
    }
    printf(" | None\n");
}

static bool takes(const struct function *function, const ssjoin_option *option)
{
    /* A further table changes what is returned too, but a search has no overloads. */
    bool names_tables = function->asks == ASKS(SEARCH) || option->type != SSJOIN_OPTION_TABLE;
    uint32_t asks = function->asks == (ASKS(SAVE) | ASKS(NO_JOIN)) && option->is_remembered
                        ? ASKS(SAVE)
                        : function->asks;
    return option->scope != SSJOIN_SCOPE_COMMAND && option != &option_table[OPTION_STATS] &&
           names_tables && !(option->asks & function->left_out) && !(option->refuses & asks) &&
           (!option->needs || option->needs & (function->asks | function->may_ask));
}

static void write_asks(void)
{
    printf("\n\nclass Asks(IntFlag):\n");
#define WRITE(name) printf("    " #name " = %u\n", ASKS(name))
    WRITE(LINK);
    WRITE(TOP);
    WRITE(ONE_TO_ONE);
    WRITE(ALL_LEFT);
    WRITE(CLUSTERS);
    WRITE(DEDUP);
    WRITE(UNMATCHED);
    WRITE(HISTOGRAM);
    WRITE(COUNT);
    WRITE(SAVE);
    WRITE(ADD);
    WRITE(CHANGE);
    WRITE(OWN_ROWS);
    WRITE(NO_JOIN);
    WRITE(RIGHT);
#undef WRITE
}

/* The section of the devices, less what only a join takes. */
static void write_limits(void)
{
    printf("\n\nclass Limits(TypedDict, total=False):\n");
    const ssjoin_option *option = &option_table[OPTION_DEVICE];
    do {
        if (!option->refuses)
            write_keyword(option);
    } while (!(++option)->section);
}

void describe_python(void)
{
    printf("\"\"\"Made from the library's table of options.\"\"\"\n\n"
           "from collections.abc import Sequence\n"
           "from enum import IntFlag\n"
           "from typing import Literal, TypedDict\n\n"
           "from . import _values as v\n\n"
           "OPTIONS = {\n");
    for (const ssjoin_option *o = option_table; o < option_table + OPTION_END; o++)
        if (o->scope != SSJOIN_SCOPE_COMMAND)
            printf("    \"%s\": v.Option(\"%s\", %s, %s, %u, %u),\n", o->name, type_names[o->type],
                   o->is_list ? "True" : "False", o->scope == SSJOIN_SCOPE_FILES ? "True" : "False",
                   o->asks, o->needs);
    printf("}\n");
    write_asks();
    write_limits();
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        printf("\n\nclass %s(v.Reporting, total=False):\n", functions[i].keywords);
        for (const ssjoin_option *o = option_table; o < option_table + OPTION_END; o++)
            if (takes(&functions[i], o))
                write_keyword(o);
    }
}
