/* What the threads of one run share: its first error, its progress, and a lock that keeps the
 * user's callbacks from running at the same time. */
#ifndef SSJOIN_BASE_MONITOR_H
#define SSJOIN_BASE_MONITOR_H

#include "base/error.h"
#include "platform/thread.h"

struct monitor {
    struct mutex lock;
    ssjoin_error error;
    double progress;
    double shown; /* the most that the user has heard of */
    ssjoin_progress_fn *on_progress;
    void *user;
    struct messenger messenger;
};

static inline bool monitor_ok(const struct monitor *monitor)
{
    return monitor->error.status == SSJOIN_OK;
}

/* Adds to the progress and tells the user. Needs the lock while other threads run. False once the
 * run has failed. */
bool monitor_advance(struct monitor *monitor, const char *phase, double progress);

/* Sends to the monitor's messenger, under its lock. */
struct messenger monitor_messenger(struct monitor *monitor);

#endif
