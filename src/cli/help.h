#ifndef CLI_HELP_H
#define CLI_HELP_H

#include <stdbool.h>

/* The main jobs, on one screen; and unless it `is_short`, every option. */
void help_print(bool is_short);

#endif
