#define _DARWIN_C_SOURCE /* for TIOCGWINSZ */

#include "platform/console.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static struct process_handlers watchers;

void process_take_arguments(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc;
    (void)argv;
}

/* Each stand-in for a closed one is opened the wrong way round, so that using it still fails. */
void process_prepare_streams(void)
{
    for (int file = STDIN_FILENO; file <= STDERR_FILENO; file++)
        if (fcntl(file, F_GETFD) < 0)
            (void)open("/dev/null", file == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

bool file_is_terminal(int file)
{
    return isatty(file);
}

bool terminal_can_draw(int file)
{
    const char *terminal = getenv("TERM");
    /* A job in the background must not draw over the shell's prompt. */
    pid_t foreground = tcgetpgrp(file);
    return !(terminal && strcmp(terminal, "dumb") == 0) &&
           (foreground <= 0 || foreground == getpgrp());
}

unsigned terminal_width(int file)
{
    struct winsize size;
    return ioctl(file, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

/* By the signal's default action. */
static _Noreturn void die(int number)
{
    sigset_t set;
    if (watchers.on_end)
        watchers.on_end();
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    (void)raise(number);
    _exit(128 + number); /* the first process of a container ignores its own signals */
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
    (void)context;
    watchers.on_lost_page(info->si_addr);
    die(number);
}

void process_watch(struct process_handlers handlers)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU};
    watchers = handlers;
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction before;
        /* One that is ignored, as under nohup, stays so. */
        if (sigaction(endings[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(endings[i], &(struct sigaction){.sa_handler = die}, NULL);
    }
    /* A limit on file size then fails the write, which gets a message. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              NULL);
}

void process_end_for_pipe(void)
{
    die(SIGPIPE);
}
