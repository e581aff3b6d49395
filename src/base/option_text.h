/* An option in words, for messages, the help, the man page and completions. */
#ifndef SSJOIN_BASE_OPTION_TEXT_H
#define SSJOIN_BASE_OPTION_TEXT_H

#include <stdio.h>
#include <string.h>

#include "ssjoin.h"

#define FLAG_SIZE 32
#define OPTION_HELP_SIZE 1024

/* Such as --max-edits, valid to the end of the block. */
#define FLAG_OF(option) flag_of(option, (char[FLAG_SIZE]){"--"})

static inline const char *flag_of(const ssjoin_option *option, char text[FLAG_SIZE])
{
    for (size_t i = 0; option->name[i]; i++)
        text[2 + i] = (char)(option->name[i] == '_' ? '-' : option->name[i]);
    return text;
}

/* Its help with its choices, whether it can be repeated, and its default. */
static inline const char *full_help(const ssjoin_option *option, char text[OPTION_HELP_SIZE])
{
    char *end = text + OPTION_HELP_SIZE;
    char *at = text + snprintf(text, OPTION_HELP_SIZE, "%s", option->help);
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        at += snprintf(at, (size_t)(end - at), "%s%s", i ? ", " : ": ", option->choices[i]);
    if (option->is_list || option->otherwise)
        (void)snprintf(at, (size_t)(end - at), " (%s%s%s%s)", option->is_list ? "repeatable" : "",
                       option->is_list && option->otherwise ? "; " : "",
                       option->otherwise ? "default: " : "",
                       option->otherwise ? option->otherwise : "");
    return text;
}

#endif
