/* NVIDIA's warps and tensor cores (compute capability 8.0 and up), through inline PTX. All 32 lanes
 * of a warp must make each call. */

#define LANE (LOCAL_ID % 32)

INLINE u32 ballot(bool vote)
{
    u32 votes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                 : "=r"(votes)
                 : "r"((u32)vote));
    return votes;
}

INLINE bool any_lane(bool vote)
{
    u32 any;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.any.pred p, p, 0xffffffff; "
                 "selp.u32 %0, 1, 0, p; }"
                 : "=r"(any)
                 : "r"((u32)vote));
    return any;
}

INLINE u32 warp_max(u32 value)
{
    asm volatile("redux.sync.max.u32 %0, %0, 0xffffffff;" : "+r"(value));
    return value;
}

INLINE u32 warp_min(u32 value)
{
    return ~warp_max(~value);
}

INLINE void sync_warp(void)
{
    asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
}

/* These add to `sum` the bits that 16 rows have in common with 8 columns. A lane gives quarter
 * LANE % 4 of column LANE / 4, of that *upper* row, and of the *lower* one 8 further on. It gets
 * the upper row's sums with columns 2 * (LANE % 4) and the next, and then the lower row's. */
INLINE int4 multiply_128(u32 upper, u32 lower, u32 column, int4 sum)
{
    int x, y, z, w;
    asm volatile("mma.sync.aligned.m16n8k128.row.col.s32.b1.b1.s32.and.popc "
                 "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%7,%8,%9,%10};"
                 : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                 : "r"(upper), "r"(lower), "r"(column), "r"(sum.x), "r"(sum.y), "r"(sum.z),
                   "r"(sum.w));
    return (int4)(x, y, z, w);
}

INLINE int4 multiply_256(uint2 upper, uint2 lower, uint2 column, int4 sum)
{
    int x, y, z, w;
    asm volatile("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
                 "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%10,%11,%12,%13};"
                 : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                 : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(column.x),
                   "r"(column.y), "r"(sum.x), "r"(sum.y), "r"(sum.z), "r"(sum.w));
    return (int4)(x, y, z, w);
}
