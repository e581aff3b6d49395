#include "reservation.h"

#include "platform/file.h"
#include "platform/memory.h"

#define STEP (8 * MIB)
#define PAGE (4 * KIB)
#define CORES_PER_THREAD 4 /* the join needs the others */

static void *reserve(void *user)
{
    struct reservation *reservation = user;
    for (u64 at; !reservation->is_stopped && !reservation->has_failed &&
                 (at = atomic_fetch_add(&reservation->begun, STEP)) < reservation->size;) {
        u64 end = min64(at + STEP, reservation->size);
        if (!file_extend(reservation->file, at, end))
            reservation->has_failed = true;
        else
            for (; at < end; at += PAGE) /* the first touch clears a page and maps it */
                reservation->bytes[at] = 0;
    }
    return NULL;
}

void reservation_start(struct reservation *reservation, int file, u64 size)
{
    u64 threads = clamp64(system_cores() / CORES_PER_THREAD, 1, RESERVING_THREADS);
    if (size < STEP || file_room_in_memory(file) / 2 < size)
        return;
    reservation->bytes = pages_map(file, size, true);
    reservation->size = size;
    reservation->file = file;
    while (reservation->bytes && reservation->thread_count < threads &&
           thread_start(&reservation->threads[reservation->thread_count], reserve, reservation))
        reservation->thread_count++;
}

static void stop(struct reservation *reservation)
{
    reservation->is_stopped = true;
    while (reservation->thread_count > 0)
        thread_join(&reservation->threads[--reservation->thread_count]);
}

bool reservation_complete(struct reservation *reservation, u64 size)
{
    stop(reservation);
    return reservation->bytes && !reservation->has_failed && size <= reservation->size &&
           (size <= reservation->begun || file_extend(reservation->file, reservation->begun, size));
}

void reservation_free(struct reservation *reservation)
{
    stop(reservation);
    pages_free(reservation->bytes, reservation->size);
    reservation->bytes = NULL;
}
