#include "signals.h"

#include "console.h"

#include <string.h>
#include <unistd.h>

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

void signals_die(int number)
{
    struct sigaction action = {.sa_handler = SIG_DFL};
    sigset_t set;
    tidy_up();
    sigaction(number, &action, NULL);
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    raise(number);
    _exit(128 + number); /* the first process of a container ignores its own signals */
}

static void say(const char *text)
{
    io_write_error(text, strlen(text));
}

static _Noreturn void report_lost_input(const char *name)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&reported))
        pause(); /* another thread hit the same hole, and ends the process */
    tidy_up();
    say("ssjoin-cl: ");
    for (const char *at = name; *at; at++)
        io_write_error((unsigned char)*at < ' ' ? "?" : at, 1);
    say(" changed while it was being read, or its disk failed\n");
    _exit(1);
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
    (void)context;
    for (size_t i = 0; i < 2; i++) {
        const char *name = dataset_file_at(&watched_inputs[i], info->si_addr);
        if (name)
            report_lost_input(name);
    }
    signals_die(number);
}

void signals_watch(const struct dataset inputs[2], struct outputs *outputs)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU};
    watched_inputs = inputs;
    watched_outputs = outputs;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction before;
        /* One that is ignored, as under nohup, stays so. */
        if (sigaction(endings[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(endings[i], &(struct sigaction){.sa_handler = signals_die}, NULL);
    }
    /* A limit on file size then fails the write, which gets a message. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              NULL);
}
