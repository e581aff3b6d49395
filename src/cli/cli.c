#include "cli.h"

#include "benchmark.h"
#include "console.h"
#include "help.h"
#include "index_commands.h"
#include "invocation.h"
#include "platform/console.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define EXIT_USAGE 2

/* Shutting a driver down can take longer than the join, and after an early error it would mean
 * waiting for kernels that nobody needs. So only builds that look for leaks do it, and Windows,
 * which would kill the driver's threads wherever they are and then unload it. */
#ifdef CLI_TIDY_EXIT
static const bool tidy_exit = true;
#else
static const bool tidy_exit = false;
#endif

static bool act(struct invocation *invocation)
{
    const struct command_line *line = &invocation->line;
    console_start(command_line_get(line, "quiet"));
    switch (line->action) {
    case ACTION_SHORT_HELP:
    case ACTION_HELP:
        help_print(line->action == ACTION_SHORT_HELP);
        return true;
    case ACTION_VERSION:
        printf("ssjoin-cl %s\n", ssjoin_version());
        return true;
    case ACTION_INDEX_INFO:
        return index_info_print(command_line_get(line, "index_info"), line->request,
                                &invocation->io);
    case ACTION_COMPACT_INDEX:
        return index_compact(command_line_get(line, "compact_index"), line->request,
                             &invocation->io);
    case ACTION_LIST_DEVICES:
        return opener_print_devices(&invocation->io.error);
    case ACTION_SELF_TEST:
        opener_start(&invocation->opener, &line->request->devices);
        return opener_self_test(&invocation->opener, &invocation->io.error);
    case ACTION_BENCHMARK:
        return benchmark_print(&line->request->devices, &invocation->io.error);
    default:
        return invocation_run(invocation);
    }
}

int cli_main(int argc, char **argv, const struct file_plugin *plugin)
{
    static struct invocation invocation; /* signal handlers look at it until the very end */
    invocation.io.messenger.call = console_message;
    invocation.io.plugin = plugin;
    process_prepare_streams();
    ssjoin_client client = invocation_client(&invocation);
    bool ok = command_line_parse(&invocation.line, &client, argc, argv, &invocation.io.error) &&
              act(&invocation);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = io_fail_system(&invocation.io, "write", "standard output", errno);
    for (enum output_kind kind = 0; kind < OUTPUT_KINDS; kind++)
        if (invocation.outputs.files[kind].reader_gone)
            process_end_for_pipe();
    if (!ok)
        console_error(invocation.io.error.message);
    int failure = invocation.io.error.status == SSJOIN_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
    int status = ok ? EXIT_SUCCESS : failure;
    if (!tidy_exit) {
        for (size_t i = 0; ok && i < COUNT_OF(invocation.inputs); i++)
            dataset_abandon(&invocation.inputs[i]);
        _Exit(status);
    }
    invocation_free(&invocation);
    return status;
}
