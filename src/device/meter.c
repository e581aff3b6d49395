#include "device/meter.h"

#include "base/util.h"

const char *const phase_names[PHASE_COUNT] = {
    "partition", "upload", "tokenize", "sets", "index", "filter", "verify", "collect", "answer",
};

void meter_enter(struct meter *meter, enum phase phase)
{
    double now = now_ms();
    meter->phase_ms[meter->phase] += now - meter->phase_start;
    meter->phase = phase;
    meter->phase_start = now;
}

void meter_report(struct meter *meter, double done, ssjoin_error *error)
{
    struct monitor *monitor = meter->monitor;
    if (!monitor)
        return;
    mutex_lock(&monitor->lock);
    if (!monitor_advance(monitor, phase_names[meter->phase], (done - meter->done) * meter->share))
        error_copy(error, &monitor->error);
    mutex_unlock(&monitor->lock);
    meter->done = done;
}
