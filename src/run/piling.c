#include "run/piling.h"

#include "device/launch.h"
#include "family/rounds.h"
#include "run/attempt.h"
#include "run/prepare.h"

#define BIN_CLUES 32768
#define LEADS_PER_ITEM 4 /* of those that a device runs at once */
#define UNIT_SHARE 4     /* of what a pile leaves, for a unit: its hashes are larger than ids */

struct room room_for(const struct worker *worker, u64 cards)
{
    const struct device *device = worker->device;
    /* A CPU relates as fast on the host, where the pile can also go to disk. */
    u64 bytes = device->tuning.group == 1 ? 0 : worker->budget / 4 * 3;
    if (device->overrides.room)
        bytes = min64(device->overrides.room - 1, worker->budget / 4 * 3);
    return (struct room){bytes, min64(cards, device->limits.max_allocation / sizeof(struct card))};
}

u32 most_leads(const struct worker *worker, bool on_device)
{
    if (worker->device->overrides.tiny)
        return 8;
    return (u32)max64(on_device ? LEADS_PER_ITEM * device_width(worker->device) : 0, HOST_LEADS);
}

u32 bin_bits_for(const struct worker *worker, u64 clues)
{
    u64 bins = clues / (worker->device->overrides.tiny ? 16 : BIN_CLUES);
    return (u32)clamp64(bit_length(bins), 1, MAX_BIN_BITS);
}

static u64 unit_bytes(const struct worker *worker)
{
    u64 room = worker->pile->room.bytes;
    return min64(handy_bytes(worker), room ? (worker->budget - room) / UNIT_SHARE : UINT64_MAX);
}

/* After a unit found no memory beside the pile. */
static bool give_room_back(struct worker *worker)
{
    struct device *device = worker->device;
    if (!device->too_large || !worker->pile->room.bytes)
        return false;
    device_recover(device);
    pile_spill(worker->pile, device);
    device_begin(device, worker->budget, 0);
    return device_ok(device);
}

static bool is_small(const struct worker *worker, const struct unit *unit)
{
    return unit_records(unit) == 1 || run_bytes(worker, unit->sides[0]) <= 2 * MIN_PIECE_BYTES;
}

static bool unit_clues(struct worker *worker, const struct unit *unit)
{
    struct corpus_request request = request_for(worker, unit->sides[0]);
    do {
        pile_add(worker->pile, worker->device, &request);
        if (unit_finish(worker))
            return true;
    } while ((worker->device->overcommitted || is_small(worker, unit)) && give_room_back(worker));
    return false;
}

bool pile_up(struct worker *worker, struct pile *pile, struct records records, double share)
{
    worker->pile = pile;
    /* The counts go with each unit, and should be little of it. */
    u64 most = max64(unit_bytes(worker), 16 * (u64)pile->request.count_mask);
    bool piled = run_pass(worker, (struct pass){records, unit_clues, share, most});
    worker->pile = NULL;
    return piled;
}

static bool unit_relate(struct worker *worker, const struct unit *unit)
{
    (void)unit;
    relate_in_rounds(worker->relating, worker->device, unit_bytes(worker));
    return unit_finish(worker) || give_room_back(worker);
}

bool relate_pile(struct worker *worker, struct relating *relating)
{
    struct monitor *monitor = worker->answer->monitor;
    struct pile *pile = relating->pile;
    if (!relating->parents)
        return false;
    if (pile->room.bytes) {
        worker->pile = pile;
        worker->relating = relating;
        enum outcome outcome = attempt(worker, &(struct unit){.share = relating->share},
                                       unit_bytes(worker), unit_relate);
        worker->pile = NULL;
        if (outcome != DONE)
            return error_copy(&monitor->error, &worker->device->error);
        relating->share = 0;
    }
    relating->share /= pass_count(worker->answer->source);
    return pile->room.bytes || relate(relating, worker->device->pool, monitor);
}
