/* Dates and times of ISO 8601 in text. */
#ifndef SSJOIN_BASE_INSTANT_H
#define SSJOIN_BASE_INSTANT_H

#include "base/span.h"
#include "base/util.h"

struct instant {
    bool has_date;
    u64 seconds; /* in UTC, from a day well before the year 0 */
    u32 nanoseconds;
};

/* Such as 2020-03, 2020-03-04, 2020-03-04T10:30:00.5+01:00 or 10:30. With no zone, it is in UTC. */
bool instant_read(struct span text, struct instant *instant);

#endif
