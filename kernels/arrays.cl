/* Element-wise steps on arrays of words. */

KERNEL fill(RANGE, GLOBAL u32 *out, u32 value)
{
    LOCATE1(out);
    FOR_EACH (i)
        out[i] = value;
}

KERNEL copy(RANGE, GLOBAL const u32 *in, GLOBAL u32 *out)
{
    LOCATE2(in, out);
    FOR_EACH (i)
        out[i] = in[i];
}

/* Replaces each value but NONE by its entry in `table`. */
KERNEL translate(RANGE, GLOBAL u32 *values, GLOBAL const u32 *table)
{
    LOCATE2(values, table);
    FOR_EACH (i) {
        u32 value = values[i];
        values[i] = table[value == NONE ? 0 : value] | (value == NONE ? NONE : 0);
    }
}

/* starts[key] is the first of `count` sorted keys that is at least `key`. */
KERNEL find_starts(RANGE, GLOBAL const u32 *keys, u32 count, GLOBAL u32 *starts)
{
    LOCATE2(keys, starts);
    u32 start = 0;
    FOR_EACH (key)
        starts[key] = start = lower_bound_from(keys, start, count, key);
}

/* out[indexes[i]] = i. */
KERNEL invert(RANGE, GLOBAL const u32 *indexes, GLOBAL u32 *out)
{
    LOCATE2(indexes, out);
    FOR_EACH (i)
        out[indexes[i]] = i;
}
