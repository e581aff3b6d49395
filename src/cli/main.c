#include "console.h"
#include "indexing.h"
#include "invocation.h"
#include "signals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define EXIT_USAGE 2

/* Shutting a driver down can take longer than the join, and after an early error it would mean
 * waiting for kernels that nobody needs. So only builds that look for leaks do it. */
#ifdef CLI_TIDY_EXIT
static const bool tidy_exit = true;
#else
static const bool tidy_exit = false;
#endif

/* A file that we open must not become standard input, output or error because that was closed.
 * Each stand-in is opened the wrong way round, so that using it still fails. */
static void occupy_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            (void)open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static bool act(struct invocation *invocation)
{
    console_start(invocation->intent.quiet);
    switch (invocation->intent.action) {
    case ACTION_HELP:
        arguments_print_help(stdout);
        return true;
    case ACTION_VERSION:
        printf("ssjoin-cl %s\n", ssjoin_version());
        return true;
    case ACTION_INDEX_INFO:
        io_open(&invocation->io, ssjoin_default_max_memory(), NULL);
        return indexing_print_info(&invocation->intent, &invocation->io);
    case ACTION_LIST_DEVICES:
        return opener_print_devices(&invocation->io.error);
    case ACTION_SELF_TEST:
        opener_start(&invocation->opener, &invocation->intent.context);
        return opener_self_test(&invocation->opener, &invocation->io.error);
    default:
        return invocation_run(invocation);
    }
}

int main(int argc, char **argv)
{
    static struct invocation invocation; /* signal handlers look at it until the very end */
    invocation.io.messenger.call = console_message;
    occupy_standard_descriptors();
    bool ok =
        intent_parse(&invocation.intent, &invocation.io.error, argc, argv) && act(&invocation);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = io_fail_system(&invocation.io, "write", "standard output", errno);
    if (invocation.output.reader_gone)
        signals_die(SIGPIPE);
    if (!ok)
        console_error(invocation.io.error.message);
    int failure = invocation.io.error.status == SSJOIN_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
    int status = ok ? EXIT_SUCCESS : failure;
    if (!tidy_exit)
        _exit(status);
    invocation_free(&invocation);
    return status;
}
