#include "signals.h"

#include "console.h"
#include "platform/console.h"
#include "platform/file.h"
#include "platform/thread.h"

#include <stdlib.h>
#include <string.h>

static const struct dataset *watched_inputs;
static struct outputs *watched_outputs;

static void tidy_up(void)
{
    for (enum output_kind kind = 0; watched_outputs && kind < OUTPUT_KINDS; kind++)
        draft_discard(&watched_outputs->files[kind].draft);
    if (watched_inputs)
        dataset_discard_drafts(watched_inputs);
    console_clear();
}

static void say(const char *text)
{
    (void)file_write(STANDARD_ERROR, text, strlen(text));
}

static _Noreturn void report_lost_input(const char *name)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&reported))
        thread_yield(); /* another thread hit the same hole, and ends the process */
    tidy_up();
    say("ssjoin-cl: ");
    for (const char *at = name; *at; at++)
        (void)file_write(STANDARD_ERROR, (unsigned char)*at < ' ' ? "?" : at, 1);
    say(" changed while it was being read, or its disk failed\n");
    _Exit(EXIT_FAILURE);
}

static void on_lost_page(const void *address)
{
    for (size_t i = 0; i < 2; i++) {
        const char *name = dataset_file_at(&watched_inputs[i], address);
        if (name)
            report_lost_input(name);
    }
}

void signals_watch(const struct dataset inputs[2], struct outputs *outputs)
{
    watched_inputs = inputs;
    watched_outputs = outputs;
    process_watch((struct process_handlers){tidy_up, on_lost_page});
}
