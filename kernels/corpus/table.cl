/* The step that all open-addressed tables share. */

/* Returns what the place holds, after taking it for `key` if it was free. */
INLINE u32 claim(GLOBAL u32 *place, u32 key)
{
    u32 holder = PEEK(place);
    if (holder == 0)
        holder = atomic_cmpxchg(place, 0U, key);
    return holder == 0 ? key : holder;
}
