/* Counters of 64 bits, as two words with the lower first, since atomics of that size are optional.
 */

INLINE void add_wide(GLOBAL u32 *counter, u64 value)
{
    if (value == 0)
        return;
    value += atomic_add(counter, (u32)value);
    if (value >> 32)
        atomic_add(counter + 1, (u32)(value >> 32));
}

INLINE void add_wide_local(LOCAL u32 *counter, u64 value)
{
    if (value == 0)
        return;
    value += LOCAL_ADD(counter, (u32)value);
    if (value >> 32)
        LOCAL_ADD(counter + 1, (u32)(value >> 32));
}

/* Adds every item's value, with one global atomic for the group. */
INLINE void add_for_group(GLOBAL u32 *counter, u64 value, LOCAL u32 *sum)
{
    if (LOCAL_ID == 0)
        sum[0] = sum[1] = 0;
    SYNC();
    add_wide_local(sum, value);
    SYNC();
    if (LOCAL_ID == 0)
        add_wide(counter, (u64)sum[1] << 32 | sum[0]);
}
