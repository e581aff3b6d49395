/* The progress bar's estimate. Times are seconds from the start of a stage. */
#ifndef CLI_TIME_LEFT_H
#define CLI_TIME_LEFT_H

#include <stdio.h>

struct progress_mark {
    double elapsed;
    double done;
};

/* Starts zeroed. */
struct pace {
    struct progress_mark marks[2]; /* the older first */
};

/* At the pace of the last half to three quarters of the time: a long search follows quick steps,
 * which say nothing of what is left. Negative while too little is done to tell. */
static inline double seconds_left(struct pace *pace, struct progress_mark now)
{
    if (now.elapsed >= 2 * pace->marks[1].elapsed) {
        pace->marks[0] = pace->marks[1];
        pace->marks[1] = now;
    }
    struct progress_mark old =
        now.done > pace->marks[0].done ? pace->marks[0] : (struct progress_mark){0, 0};
    return now.done < 0.001 ? -1
                            : (1 - now.done) * (now.elapsed - old.elapsed) / (now.done - old.done);
}

static inline void describe_time_left(char *text, size_t size, double seconds)
{
    if (seconds < 0)
        text[0] = '\0';
    else if (seconds < 99)
        (void)snprintf(text, size, "%d s left  ", (int)seconds + 1);
    else if (seconds < 6000)
        (void)snprintf(text, size, "%.0f min left  ", seconds / 60);
    else
        (void)snprintf(text, size, "%.1f h left  ", seconds / 3600);
}

#endif
