/* What the build generates: the kernels' programs (see src/tools/embed_kernels.py), and the fold
 * table of kernels/corpus/unicode.h. */
#ifndef SSJOIN_DEVICE_EMBEDDED_H
#define SSJOIN_DEVICE_EMBEDDED_H

#include "kernels.h"

struct program_info {
    const char *name;
    u32 variant;     /* reaches the source as VARIANT */
    u32 most_arrays; /* of any of its kernels */
    const char *source;
};

struct array_info {
    const char *name;
    u32 offset; /* in the kernel's arguments */
    bool optional;
};

struct kernel_info {
    const char *name;
    enum program program;
    u32 which; /* of its program's kernels */
    u32 size;  /* of its arguments */
    u32 array_count;
    const struct array_info *arrays;
};

extern const struct program_info program_infos[PROGRAM_COUNT];
extern const struct kernel_info kernel_infos[KERNEL_COUNT];

extern const char unicode_version[];
extern const u32 fold_table[];
extern const u32 fold_table_words;
extern const u64 fold_table_hash;

#endif
