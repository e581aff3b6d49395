#include "exec/spooling.h"

#include "device/launch.h"
#include "exec/attempt.h"
#include "exec/prepare.h"
#include "partition/rounds.h"

#define BIN_FINGERPRINTS 32768
#define DEVICE_BIN_BITS 8
#define LEADS_PER_ITEM 4 /* of those that a device runs at once */
#define UNIT_SHARE 4     /* of what a spool leaves, for a unit: its hashes are larger than ids */

struct room room_for(const struct worker *worker, u64 sketches)
{
    const struct device *device = worker->device;
    /* A CPU connects as fast on the host, where the spool can also go to disk. */
    u64 bytes = device->tuning.group == 1 ? 0 : worker->budget / 4 * 3;
    if (device->overrides.spool)
        bytes = min64(device->overrides.spool - 1, worker->budget / 4 * 3);
    return (struct room){bytes,
                         min64(sketches, device->limits.max_allocation / sizeof(struct sketch))};
}

u32 most_leads(const struct worker *worker, bool on_device)
{
    if (worker->device->overrides.tiny)
        return 8;
    return (u32)max64(on_device ? LEADS_PER_ITEM * device_width(worker->device) : 0, HOST_LEADS);
}

u32 bin_bits_for(const struct worker *worker, u64 fingerprints, bool on_device)
{
    /* A device takes many bins at a time, and sorts into so few in one pass. */
    u32 most = on_device ? DEVICE_BIN_BITS : MAX_BIN_BITS;
    u64 bins = fingerprints / (worker->device->overrides.tiny ? 16 : BIN_FINGERPRINTS);
    return (u32)clamp64(bit_length(bins), 1, most);
}

static u64 unit_bytes(const struct worker *worker, const struct spool *spool)
{
    u64 room = spool->room.bytes;
    return min64(preferred_bytes(worker), room ? (worker->budget - room) / UNIT_SHARE : UINT64_MAX);
}

/* After a unit found no memory beside the spool. */
static bool give_room_back(struct worker *worker, struct spool *spool)
{
    struct device *device = worker->device;
    if (!device->too_large || !spool->room.bytes)
        return false;
    device_recover(device);
    spool_spill(spool, device);
    device_begin(device, worker->budget, 0);
    return device_ok(device);
}

static bool is_small(const struct worker *worker, const struct unit *unit)
{
    return unit_records(unit) == 1 || run_bytes(worker, unit->sides[0]) <= 2 * MIN_PIECE_BYTES;
}

static enum outcome unit_fingerprints(struct worker *worker, const struct unit *unit, void *spool)
{
    struct corpus_request request = request_for(worker, unit->sides[0]);
    do {
        spool_add(spool, worker->device, &request);
        if (unit_finish(worker) == DONE)
            return DONE;
    } while ((worker->device->overcommitted || is_small(worker, unit)) &&
             give_room_back(worker, spool));
    return worker->device->too_large ? TOO_LARGE : FAILED;
}

bool spool_records(struct team team, struct spool *spool, struct records records, double share)
{
    struct step step = {unit_fingerprints, spool, &spool->room.bytes};
    /* The commonness goes with each unit, and should be little of it. */
    u64 most = max64(unit_bytes(team.workers, spool), 8 * commonness_bytes(spool->request.span));
    team.count = spool->room.bytes ? 1 : team.count;
    return share_pass(team, (struct pass){records, step, share, most});
}

static enum outcome unit_connect(struct worker *worker, const struct unit *unit, void *context)
{
    (void)unit;
    struct connecting *connecting = context;
    connect_in_rounds(connecting, worker->device, unit_bytes(worker, connecting->spool));
    return unit_finish(worker) == DONE || give_room_back(worker, connecting->spool) ? DONE : FAILED;
}

bool connect_spool(struct worker *worker, struct connecting *connecting)
{
    struct monitor *monitor = worker->answer->monitor;
    struct spool *spool = connecting->spool;
    if (!connecting->parents)
        return false;
    if (spool->room.bytes) {
        enum outcome outcome =
            attempt(worker, &(struct unit){.share = connecting->share}, unit_bytes(worker, spool),
                    (struct step){unit_connect, connecting, &spool->room.bytes});
        if (outcome != DONE)
            return error_copy(&monitor->error, &worker->device->error);
        connecting->share = 0;
    }
    connecting->share /= pass_count(worker->answer->source);
    return spool->room.bytes || connect_on_host(connecting, worker->device->pool, monitor);
}
