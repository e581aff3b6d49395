/* What every kernel uses. The build defines GROUP and the other values in src/device/tuning.h.
 *
 * A CPU gets work-groups of one item. Barriers and local atomics then cost nothing, and the same
 * source is plain serial code over a stretch of data.
 *
 * src/tools/embed_kernels.py rewrites each `KERNEL name(parameters)` as an ENTRY. With
 * DISPATCH that is a plain function, and a program has one real kernel that dispatches to them,
 * since PoCL takes longer to set up and link a kernel than to compile most of ours. */
#include "types.h"

#if GROUP == 1
/* Without the hint, Intel's CPU compiler takes minutes to vectorize across items that never come.
 */
#define GROUPED __kernel __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(uint16))) void
#else
#define GROUPED __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#endif
#if DISPATCH
#define ENTRY static __attribute__((noinline)) void
#define ENTRY_GRID , uint2 grid
#define GRID grid
#else
#define ENTRY GROUPED
#define ENTRY_GRID
#define GRID ((uint2)((u32)get_group_id(0), (u32)get_num_groups(0)))
#endif
#define LOCAL_ID (GROUP == 1 ? 0U : (u32)get_local_id(0))

/* Only a kernel's own body has these. */
#define GROUP_ID (GRID.x)
#define GROUPS (GRID.y)
#define GLOBAL_ID (GROUP_ID * GROUP + LOCAL_ID)
#define GLOBAL_SIZE (GROUPS * GROUP)

/* A kernel whose parameters start with RANGE gets `first` and `last`, so that the host can cut a
 * long launch short. FOR_EACH(i) strides over those items. `break` does not leave it. In
 * FOR_EACH_GROUP(k), a whole group takes the GROUP items from k * GROUP, and so may have barriers.
 *
 * Unrolling a loop that gains nothing by it only makes the first build longer. */
#if GROUP == 1
#define RUN_LENGTH clamp((last - first) / (GLOBAL_SIZE * 4), 1U, 4096U)
#define FOR_EACH(i)                                                                                \
    for (u32 run = RUN_LENGTH, from = first + GLOBAL_ID * run; from < last;                        \
         from += GLOBAL_SIZE * run)                                                                \
        for (u32 i = from, to = min(from + run, last); i < to; i++)
#define FOR_EACH_GROUP FOR_EACH
#define LOCAL
#define SYNC()
#define LOCAL_ADD(p, x) ((*(p) += (x)) - (x))
#define LOCAL_MIN(p, x) (*(p) = min(*(p), (x)))
#define LOCAL_INC(p) (++*(p))
#else
#define FOR_EACH(i) _Pragma("unroll 1") for (u32 i = first + GLOBAL_ID; i < last; i += GLOBAL_SIZE)
#define FOR_EACH_GROUP(k)                                                                          \
    _Pragma("unroll 1") for (u32 k = (first + GROUP - 1) / GROUP + GROUP_ID; k * GROUP < last;     \
                             k += GROUPS)
#define LOCAL __local
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define LOCAL_ADD(p, x) atomic_add(p, x)
#define LOCAL_MIN(p, x) atomic_min(p, x)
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

/* Asks a CPU for memory that is needed soon. PoCL's prefetch() does nothing. */
#if DISPATCH
#define FETCH(pointer) __builtin_prefetch((const void *)(size_t)(pointer), 0, 2)
#elif GROUP == 1
#define FETCH(pointer) prefetch((GLOBAL const u8 *)(pointer), 1)
#else
#define FETCH(pointer)
#endif

INLINE void raise_to(GLOBAL u32 *word, u32 value)
{
    if (value > PEEK(word))
        atomic_max(word, value);
}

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

/* All bits if x < y. A CPU's compiler would make a branch of a comparison,
 * which a search guesses wrong half of the time. */
#if GROUP == 1
#define MASK_IF_BELOW(x, y) (sizeof(x) == 4 ? (u32)(((u64)(x) - (y)) >> 32) : -(u32)((x) < (y)))
#else
#define MASK_IF_BELOW(x, y) ((x) < (y) ? NONE : 0)
#endif

/* The first index from `low` up to `high` whose value is at least `value`, or `high`. */
#define DEFINE_LOWER_BOUND(name, type)                                                             \
    INLINE u32 name(GLOBAL const type *sorted, u32 low, u32 high, type value)                      \
    {                                                                                              \
        if (low >= high)                                                                           \
            return high;                                                                           \
        for (u32 count = high - low; count > 1; count -= count / 2)                                \
            low += MASK_IF_BELOW(sorted[low + count / 2 - 1], value) & count / 2;                  \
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
