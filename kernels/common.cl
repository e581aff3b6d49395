/* What every kernel uses. The build defines GROUP and the other values in src/device/tuning.h.
 *
 * A CPU gets work-groups of one item. Barriers and local atomics then cost nothing, and the same
 * source is plain serial code over a stretch of data. */

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define LOCAL_ID ((u32)get_local_id(0))
#define GLOBAL_ID ((u32)get_global_id(0))
#define GLOBAL_SIZE ((u32)get_global_size(0))
#define GROUP_ID ((u32)get_group_id(0))
#define GROUPS ((u32)get_num_groups(0))

/* Arrays share a few large buffers (see src/device/arena.c), so each arrives as a buffer and an
 * offset. A kernel takes LOCATIONS first, and starts by naming its arrays, in order, to LOCATEn. */
#define LOCATIONS struct locations locations
#define LOCATE_AT(p, i) p = (GLOBAL void *)((GLOBAL u8 *)p + locations.at[i])
#define LOCATE1(a) LOCATE_AT(a, 0)
#define LOCATE2(a, b) LOCATE1(a), LOCATE_AT(b, 1)
#define LOCATE3(a, b, c) LOCATE2(a, b), LOCATE_AT(c, 2)
#define LOCATE4(a, b, c, d) LOCATE3(a, b, c), LOCATE_AT(d, 3)
#define LOCATE5(a, b, c, d, e) LOCATE4(a, b, c, d), LOCATE_AT(e, 4)
#define LOCATE6(a, b, c, d, e, f) LOCATE5(a, b, c, d, e), LOCATE_AT(f, 5)
#define LOCATE7(a, b, c, d, e, f, g) LOCATE6(a, b, c, d, e, f), LOCATE_AT(g, 6)
#define LOCATE8(a, b, c, d, e, f, g, h) LOCATE7(a, b, c, d, e, f, g), LOCATE_AT(h, 7)
#define LOCATE9(a, b, c, d, e, f, g, h, i) LOCATE8(a, b, c, d, e, f, g, h), LOCATE_AT(i, 8)

/* FOR_EACH(i) strides over the items from `first` up to `last`, which most kernels take as their
 * leading arguments, so that the host can cut a long launch short. `break` does not leave it. */
#define RANGE LOCATIONS, u32 first, u32 last

#if GROUP == 1
#define RUN_LENGTH clamp((last - first) / (GLOBAL_SIZE * 4), 1U, 4096U)
#define FOR_EACH(i)                                                                                \
    for (u32 run = RUN_LENGTH, from = first + GLOBAL_ID * run; from < last;                        \
         from += GLOBAL_SIZE * run)                                                                \
        for (u32 i = from, to = min(from + run, last); i < to; i++)
#define SYNC()
#define LOCAL_INC(p) (++*(p))
#else
#define FOR_EACH(i) for (u32 i = first + GLOBAL_ID; i < last; i += GLOBAL_SIZE)
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define LOCAL_INC(p) atomic_inc(p)
#endif

/* Reads a word that others may be changing with atomics, where a stale value only costs an atomic
 * that then finds the truth. OpenCL 1.2 has no relaxed atomic load: hardware does that on any
 * aligned read, and Oclgrind needs it spelled out. */
#ifdef SIMULATED
#define PEEK(p) atomic_or(p, 0U)
#else
#define PEEK(p) (*(p))
#endif

INLINE u32 mix_bits(u32 x)
{
    x = (x ^ x >> 16) * 0x21F0AAADU;
    x = (x ^ x >> 15) * 0x735A2D97U;
    return x ^ x >> 15;
}

/* From all of 32 bits to below `limit`. PoCL's mul_hi takes a dozen steps. */
INLINE u32 scale_bits(u32 x, u32 limit)
{
    return (u32)((u64)x * limit >> 32);
}

/* The first index from `low` up to `high` whose value is at least `value`, or `high`. */
#define DEFINE_LOWER_BOUND(name, type)                                                             \
    INLINE u32 name(GLOBAL const type *sorted, u32 low, u32 high, type value)                      \
    {                                                                                              \
        if (low >= high)                                                                           \
            return high;                                                                           \
        for (u32 count = high - low; count > 1; count -= count / 2)                                \
            low += sorted[low + count / 2 - 1] < value ? count / 2 : 0;                            \
        return low + (sorted[low] < value);                                                        \
    }                                                                                              \
                                                                                                   \
    /* The same, from a work-item's last answer, which on a CPU is close. */                       \
    INLINE u32 name##_from(GLOBAL const type *sorted, u32 low, u32 high, type value)               \
    {                                                                                              \
        u32 step = GROUP == 1 ? 1 : high;                                                          \
        for (; step < high - low && sorted[low + step - 1] < value; step *= 2)                     \
            low += step;                                                                           \
        return name(sorted, low, low + min(step, high - low), value);                              \
    }
DEFINE_LOWER_BOUND(lower_bound, u32)
DEFINE_LOWER_BOUND(lower_bound64, u64)

/* Which of `count` spans, given by their starts, holds `position`. */
INLINE u32 owner(GLOBAL const u32 *starts, u32 count, u32 position)
{
    return lower_bound(starts, 0, count, position + 1) - 1;
}

INLINE u32 owner64(GLOBAL const u64 *starts, u32 count, u64 position)
{
    return lower_bound64(starts, 0, count, position + 1) - 1;
}

INLINE u32 lowest_bit(u32 mask)
{
    return 31 - clz(mask & (0 - mask));
}
