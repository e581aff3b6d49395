/* Element-wise steps on arrays of words. */

KERNEL fill(RANGE, GLOBAL u32 *out, u32 value)
{
    FOR_EACH (i)
        out[i] = value;
}

/* out[place + i] = in[i] + addend. */
KERNEL copy(RANGE, GLOBAL const u32 *in, u32 addend, u32 place, GLOBAL u32 *out)
{
    FOR_EACH (i)
        out[place + i] = in[i] + addend;
}

KERNEL gather(RANGE, GLOBAL const u32 *table, GLOBAL const u32 *indexes, GLOBAL u32 *out)
{
    FOR_EACH (i)
        out[i] = table[indexes[i]];
}

/* starts[key] is the first of `count` sorted keys that is at least `key`. */
KERNEL find_starts(RANGE, GLOBAL const u32 *keys, u32 count, GLOBAL u32 *starts)
{
    u32 start = 0;
    FOR_EACH (key)
        starts[key] = start = lower_bound_from(keys, start, count, key);
}
