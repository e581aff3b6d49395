/* What the three filter kernels share.
 *
 * A filter reads the entries' padded signatures and slacks, and their ranges. It appends to
 * `survivors` each (row, column) in range whose signatures differ in no more bits than the sum of
 * their slacks, in any order, and counts them in COUNT_SURVIVORS. If they do not fit it sets
 * COUNT_OVERFLOW, and the host runs fewer steps. */
#include "search/layout.h"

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

INLINE struct task find_task(struct filtering f, u32 step)
{
    struct task task;
    task.from = (u64)step * f.stride % f.tasks * f.task_size;
    task.to = min(task.from + f.task_size, f.tiles.work);
    task.tile = owner64(f.tiles.starts, f.tiles.count, task.from);
    return task;
}

INLINE struct slice next_slice(struct tiles tiles, struct task *task)
{
    u64 start = tiles.starts[task->tile];
    u64 end = min(tiles.starts[task->tile + 1], task->to);
    u32 column = tiles.columns[task->tile];
    struct slice slice = {task->tile * TILE_ROWS,
                          column + sub_sat((u32)(task->from - start), (u32)TILE_COST),
                          column + sub_sat((u32)(end - start), (u32)TILE_COST)};
    task->from = end;
    task->tile++;
    return slice;
}

/* Where to write `count` survivors, or NONE. */
INLINE u32 reserve_survivors(struct filtering f, u32 count)
{
    u32 place = atomic_add(&f.counters[COUNT_SURVIVORS], count);
    if (place <= f.capacity && count <= f.capacity - place)
        return place;
    atomic_or(&f.counters[COUNT_OVERFLOW], 1U);
    return NONE;
}

/* Bit i is set if column + i is in `range`, which must hold one of those 32 columns. */
INLINE u32 range_mask(uint2 range, u32 column)
{
    return NONE << sub_sat(range.x, column) & NONE >> sub_sat(column + 32, range.y);
}
