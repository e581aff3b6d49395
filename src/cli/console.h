/* Everything that goes to standard error. Any thread may call these. Text may quote the input, so
 * its control characters are escaped. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include <ssjoin.h>

/* The progress bar and remarks appear only on a terminal, and not if `quiet`. */
void console_start(bool quiet);

void console_error(const char *text);
void console_remark(const char *text);

/* Part of the answer, so it reaches a log too, unless `quiet`. */
void console_notice(const char *text);

/* An ssjoin_message_fn. Reports go to standard output. */
void console_message(void *user, ssjoin_message_kind kind, const char *text);

/* Starts a stage of the run that has so many bytes. Its bar shows only if it takes a while. */
void console_stage(uint64_t bytes);

/* Draws the bar, if it is time to, and returns whether it was. */
bool console_progress(const ssjoin_progress *progress);

/* The same, when more of the stage's bytes are done. */
void console_advance(const char *phase, uint64_t bytes);

/* Erases the bar. A signal handler may call this. */
void console_clear(void);

#endif
