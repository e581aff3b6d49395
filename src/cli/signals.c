#include "signals.h"

#include "console.h"

#include <string.h>
#include <unistd.h>

static const struct dataset *watched_inputs;
static const struct crew *watched_crew;
static const struct outfile *watched_output;

static void remove_draft(const struct outfile *output)
{
    if (output->draft.is_hidden)
        unlink(output->draft.hidden);
}

static void tidy_up(void)
{
    if (watched_output)
        remove_draft(watched_output);
    for (size_t i = 0; watched_crew && i < IO_MAX_THREADS; i++)
        remove_draft(&watched_crew->outputs[i]);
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
    for (size_t i = 0; i < 2 + CREW_SLOTS; i++) {
        const struct input *input =
            i < 2 ? &watched_inputs[i].all : &watched_crew->slots[i - 2].input;
        const struct area *file = &input->file;
        if (file->kind == AREA_FILE &&
            (uintptr_t)info->si_addr - (uintptr_t)file->bytes < file->size)
            report_lost_input(input->name);
    }
    signals_die(number);
}

void signals_watch(const struct dataset inputs[2], const struct crew *crew,
                   const struct outfile *output)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU};
    watched_inputs = inputs;
    watched_crew = crew;
    watched_output = output;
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
