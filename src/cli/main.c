#include "console.h"
#include "job.h"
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

static bool act(struct job *job)
{
    console_start(job->request.quiet);
    switch (job->request.action) {
    case ACTION_HELP:
        arguments_print_help(stdout);
        return true;
    case ACTION_VERSION:
        printf("ssjoin-cl %s\n", ssjoin_version());
        return true;
    case ACTION_LIST_DEVICES:
        return driver_list_devices(&job->io.error);
    case ACTION_SELF_TEST:
        driver_start(&job->driver, &job->request.context);
        return driver_self_test(&job->driver, &job->io.error);
    default:
        return job_run(job);
    }
}

int main(int argc, char **argv)
{
    static struct job job; /* signal handlers look at it until the very end */
    job.io.messenger.call = console_message;
    occupy_standard_descriptors();
    bool ok = request_parse(&job.request, &job.io.error, argc, argv) && act(&job);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = io_fail_system(&job.io, "write", "standard output", errno);
    if (job.output.reader_gone)
        signals_die(SIGPIPE);
    if (!ok)
        console_error(job.io.error.message);
    int failure = job.io.error.status == SSJOIN_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
    int status = ok ? EXIT_SUCCESS : failure;
    if (!tidy_exit)
        _exit(status);
    job_free(&job);
    return status;
}
