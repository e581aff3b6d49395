#include "base/monitor.h"

bool monitor_advance(struct monitor *monitor, const char *phase, double progress)
{
    monitor->progress += progress;
    if (monitor->progress > monitor->shown)
        monitor->shown = monitor->progress < 1 ? monitor->progress : 1;
    ssjoin_progress report = {phase, monitor->shown};
    if (monitor_ok(monitor) && monitor->on_progress && monitor->on_progress(monitor->user, &report))
        error_set(&monitor->error, SSJOIN_CANCELLED, "cancelled");
    return monitor_ok(monitor);
}

static void relay(void *user, ssjoin_message_kind kind, const char *text)
{
    struct monitor *monitor = user;
    mutex_lock(&monitor->lock);
    message(&monitor->messenger, kind, "%s", text);
    mutex_unlock(&monitor->lock);
}

struct messenger monitor_messenger(struct monitor *monitor)
{
    return (struct messenger){relay, monitor};
}
