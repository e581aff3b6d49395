/* Ends the process tidily and at once when a signal comes. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include "outputs.h"

/* The handlers remove the outputs' drafts, and name an input that shrinks while it is mapped. The
 * arguments must last as long as the process. */
void signals_watch(const struct dataset inputs[2], struct outputs *outputs);

#endif
