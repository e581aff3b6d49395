#include "console.h"

#include "io/escape.h"
#include "platform/console.h"
#include "platform/file.h"
#include "platform/thread.h"
#include "time_left.h"

#include <stdio.h>
#include <stdlib.h>

#define BAR_WIDTH 24
#define USUAL_WIDTH 80
#define FIRST_TICK 250 /* ms; a quicker stage shows no bar */
#define TICK 100
#define ERASE_LINE "\r\033[K"

static struct mutex lock = MUTEX_INITIALIZER;
static bool silent;
static bool chatty;
static atomic_bool bar_drawn;

static struct {
    struct pace pace;
    uint64_t bytes;
    _Atomic uint64_t bytes_done;
    double start; /* from now_ms, like next_tick */
    double next_tick;
} stage;

void console_start(bool quiet)
{
    silent = quiet;
    chatty = !quiet && file_is_terminal(STANDARD_ERROR);
}

void console_clear(void)
{
    if (atomic_exchange(&bar_drawn, false))
        (void)file_write(STANDARD_ERROR, ERASE_LINE, sizeof ERASE_LINE - 1);
}

static void print_line(const char *prefix, const char *text)
{
    char line[2 * MESSAGE_SIZE];
    char *out = copy_bytes(line, prefix, strlen(prefix));
    const char *end = text + strlen(text);
    while (text < end && out < line + sizeof line - ESCAPE_MAX - 1)
        out = escape_character(out, &text, end, ESCAPE_TERMINAL);
    *out++ = '\n';
    mutex_lock(&lock);
    console_clear();
    (void)file_write(STANDARD_ERROR, line, (size_t)(out - line));
    mutex_unlock(&lock);
}

void console_error(const char *text)
{
    print_line("ssjoin-cl: ", text);
}

void console_remark(const char *text)
{
    if (chatty)
        print_line("", text);
}

void console_notice(const char *text)
{
    if (!silent)
        print_line("ssjoin-cl: ", text);
}

void console_message(void *user, ssjoin_message_kind kind, const char *text)
{
    (void)user;
    if (kind == SSJOIN_MESSAGE_REPORT) {
        puts(text);
        fflush(stdout); /* so that the report shows how far it got if the driver then crashes */
    } else if (kind == SSJOIN_MESSAGE_WARNING) {
        print_line("ssjoin-cl: warning: ", text);
    } else {
        console_remark(text);
    }
}

static void describe_bytes(char *text, size_t size, double done)
{
    static const char units[] = "kMGT";
    const char *unit = units;
    double total = (double)stage.bytes / 1000;
    for (; total >= 1000 && unit[1]; unit++)
        total /= 1000;
    snprintf(text, size, "%.1f of %.1f %cB", done * total, total, *unit);
}

static void draw_bar(const ssjoin_progress *progress, double elapsed)
{
    if (!chatty || !terminal_can_draw(STANDARD_ERROR))
        return;
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < (int)(progress->done * BAR_WIDTH) ? '#' : '-';
    char bytes[48];
    char left[32];
    describe_bytes(bytes, sizeof bytes, progress->done);
    describe_time_left(left, sizeof left,
                       seconds_left(&stage.pace, (struct progress_mark){elapsed, progress->done}));
    char line[160];
    snprintf(line, sizeof line, ERASE_LINE "[%s] %3d%%  %s  %s%s", bar, (int)(progress->done * 100),
             bytes, left, progress->phase);
    unsigned width = terminal_width(STANDARD_ERROR);
    bar_drawn = true;
    (void)file_write(STANDARD_ERROR, line,
                     min64(strlen(line), strlen(ERASE_LINE) + (width ? width : USUAL_WIDTH) - 1));
}

void console_stage(uint64_t bytes)
{
    stage.bytes = bytes;
    stage.bytes_done = 0;
    stage.pace = (struct pace){0};
    stage.start = now_ms();
    stage.next_tick = stage.start + FIRST_TICK;
}

bool console_progress(const ssjoin_progress *progress)
{
    double now = now_ms();
    mutex_lock(&lock);
    bool is_time = now >= stage.next_tick;
    if (is_time) {
        stage.next_tick = now + TICK;
        draw_bar(progress, (now - stage.start) / 1e3);
    }
    mutex_unlock(&lock);
    return is_time;
}

void console_advance(const char *phase, uint64_t bytes)
{
    uint64_t done = min64(atomic_fetch_add(&stage.bytes_done, bytes) + bytes, stage.bytes);
    console_progress(&(ssjoin_progress){phase, (double)done / (double)max64(stage.bytes, 1)});
}
