/* The two sweeps of a work-efficient scan (Blelloch), over a value from each item of a group. They
 * use GROUP values of local memory, and begin and end with a barrier of their own.
 *
 * A sweep's barrier ends its loop, since PoCL 3.1 miscompiles one that starts it. */

#define DEFINE_SWEEPS(type)                                                                        \
    /* Leaves the group's sum in the last leaf. */                                                 \
    INLINE void sweep_up_##type(type value, LOCAL type *tree)                                      \
    {                                                                                              \
        tree[LOCAL_ID] = value;                                                                    \
        SYNC();                                                                                    \
        ROLLED                                                                                     \
        for (u32 step = 1; step < GROUP; step *= 2) {                                              \
            u32 node = (LOCAL_ID + 1) * step * 2 - 1;                                              \
            if (node < GROUP)                                                                      \
                tree[node] += tree[node - step];                                                   \
            SYNC();                                                                                \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    /* After that, returns `base` plus the values of the items before this one. */                 \
    INLINE type sweep_down_##type(type base, LOCAL type *tree)                                     \
    {                                                                                              \
        if (LOCAL_ID == 0)                                                                         \
            tree[GROUP - 1] = base;                                                                \
        SYNC();                                                                                    \
        ROLLED                                                                                     \
        for (u32 step = GROUP / 2; step > 0; step /= 2) {                                          \
            u32 node = (LOCAL_ID + 1) * step * 2 - 1;                                              \
            if (node < GROUP) {                                                                    \
                type left = tree[node - step];                                                     \
                tree[node - step] = tree[node];                                                    \
                tree[node] += left;                                                                \
            }                                                                                      \
            SYNC();                                                                                \
        }                                                                                          \
        return tree[LOCAL_ID];                                                                     \
    }

DEFINE_SWEEPS(u32)
DEFINE_SWEEPS(u64)
