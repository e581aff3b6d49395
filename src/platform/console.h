/* What only a command needs: its arguments, its terminal, and the ways in which it is ended. */
#ifndef SSJOIN_PLATFORM_CONSOLE_H
#define SSJOIN_PLATFORM_CONSOLE_H

#include <stdbool.h>

/* Replaces the arguments of main by UTF-8 ones, where they are not bytes. */
void process_take_arguments(int *argc, char ***argv);

/* Makes the three standard descriptors binary, and keeps other files from taking their numbers. */
void process_prepare_streams(void);

bool file_is_terminal(int file);

/* Whether a line of that terminal can be redrawn now, with ANSI's escapes. */
bool terminal_can_draw(int file);

/* In characters; 0 if it is not known. */
unsigned terminal_width(int file);

/* Each may be called on any thread at any time, and so may call only what a signal handler can. */
struct process_handlers {
    void (*on_end)(void); /* before Ctrl-C or the like ends the process */
    /* A mapped file could not be read at this address. If it returns, the process crashes. */
    void (*on_lost_page)(const void *address);
};

void process_watch(struct process_handlers handlers);

/* Ends the process as one whose output nobody reads, which is how a shell learns the cause. */
_Noreturn void process_end_for_pipe(void);

#endif
