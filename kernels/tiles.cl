/* What the three filter kernels share.
 *
 * A filter reads the entries' padded signatures and slacks, and their ranges. It appends to
 * `survivors` each (row, column) in range whose signatures differ in no more bits than the sum of
 * their slacks, in any order, and counts them in STATUS_SURVIVORS. If they do not fit it sets
 * STATUS_OVERFLOW, and the host runs fewer steps. */

#define FILTER_PARAMETERS                                                                          \
    struct schedule schedule, GLOBAL const u32 *tile_columns, GLOBAL const u64 *tile_starts,       \
        GLOBAL const u64 *signatures, GLOBAL const int2 *slacks, GLOBAL const uint2 *ranges,       \
        GLOBAL uint2 *survivors, GLOBAL u32 *status
#define FILTER_ARGUMENTS                                                                           \
    schedule, tile_columns, tile_starts, signatures, slacks, ranges, survivors, status

#define LOCATE_FILTER()                                                                            \
    LOCATE7(tile_columns, tile_starts, signatures, slacks, ranges, survivors, status)

/* The part of the work that is left of a task, and the tile where it starts. */
struct task {
    u64 from;
    u64 to;
    u32 tile;
};

/* The rows from `row` against the columns from `low` up to `high`. */
struct slice {
    u32 row;
    u32 low;
    u32 high;
};

INLINE struct task find_task(struct schedule schedule, GLOBAL const u64 *tile_starts, u32 step)
{
    struct task task;
    task.from = (u64)step * schedule.stride % schedule.tasks * schedule.task_size;
    task.to = min(task.from + schedule.task_size, schedule.work);
    task.tile = owner64(tile_starts, schedule.tiles, task.from);
    return task;
}

INLINE struct slice next_slice(struct task *task, GLOBAL const u32 *tile_columns,
                               GLOBAL const u64 *tile_starts)
{
    u64 start = tile_starts[task->tile];
    u64 end = min(tile_starts[task->tile + 1], task->to);
    u32 column = tile_columns[task->tile];
    struct slice slice = {task->tile * TILE_ROWS,
                          column + sub_sat((u32)(task->from - start), (u32)TILE_COST),
                          column + sub_sat((u32)(end - start), (u32)TILE_COST)};
    task->from = end;
    task->tile++;
    return slice;
}

/* Where to write `count` survivors, or NONE. */
INLINE u32 reserve_survivors(struct schedule schedule, GLOBAL u32 *status, u32 count)
{
    u32 place = atomic_add(&status[STATUS_SURVIVORS], count);
    if (place <= schedule.capacity && count <= schedule.capacity - place)
        return place;
    atomic_or(&status[STATUS_OVERFLOW], 1U);
    return NONE;
}

/* Bit i is set if column + i is in `range`, which must hold one of those 32 columns. */
INLINE u32 range_mask(uint2 range, u32 column)
{
    return NONE << sub_sat(range.x, column) & NONE >> sub_sat(column + 32, range.y);
}
