/* A device's limits, and the sizes that follow from them. Pure functions: no OpenCL here. */
#ifndef SSJOIN_DEVICE_TUNING_H
#define SSJOIN_DEVICE_TUNING_H

#include "base/error.h"
#include "base/util.h"

enum device_type {
    DEVICE_OTHER,
    DEVICE_CPU,
    DEVICE_GPU
};

struct limits {
    char name[128];
    char vendor[128];
    char platform[128];
    char driver[256];
    enum device_type type;
    u32 compute_units;
    u32 max_group;
    u64 local_memory;
    u64 global_memory;
    u64 max_allocation;
    bool shares_host_memory;
    bool tensor_cores;
    bool nv_options;   /* its compiler has cl_nv_compiler_options */
    bool simulator;    /* Oclgrind */
    bool rasterizer;   /* a graphics driver that runs on the CPU, such as llvmpipe */
    const char *unfit; /* why it cannot be used, to follow its name; or NULL */
};

/* Lowered limits and forced choices, for tests and measurements; 0 leaves each alone. They come as
 * "name=number,..." from $SSJOIN_CL_TUNE; see README.md here. */
struct overrides {
    u64 group;
    u64 local;
    u64 units;
    u64 allocation;
    u64 tiny;
    u64 plan;
    u64 bits;
    u64 filter;
    u64 seed;
    u64 commons;
    u64 narrow;
    u64 host; /* whether the host does the steps of a search in an index: FORCE_ON or FORCE_OFF */
    u64 fingerprints;
    u64 hash;
    u64 spool;
    u64 survivors;
    u64 rows;
    u64 table;
    u64 slice;
    u64 profile;
    u64 skip;
};

enum {
    FORCE_BUCKETS = 1,
    FORCE_DENSE = 2,
    FORCE_ACCUMULATORS = 3
};

enum {
    FORCE_PORTABLE = 1,
    FORCE_TENSOR = 2
};

enum {
    FORCE_SKETCHES = 1,
    FORCE_POSTINGS = 2,
    FORCE_WHOLE = 3
};

enum {
    FORCE_TOKENS = 1,
    FORCE_PARTS = 2,
    FORCE_NO_FINGERPRINTS = 3
};

enum {
    FORCE_ON = 1,
    FORCE_OFF = 2
};

/* `text` may be NULL. */
bool overrides_parse(const char *text, struct overrides *overrides, ssjoin_error *error);
void overrides_apply(const struct overrides *overrides, struct limits *limits);

/* The kernels' build-time sizes. Each reaches them as a define of the same name in capitals. */
struct tuning {
    u32 group;       /* work-items in a group: 1 on a CPU, else a power of two up to 256 */
    u32 team;        /* work-items that share a record */
    u32 segment;     /* input bytes for a work-item */
    u32 long_record; /* token slots beyond which a record takes the radix sort */
    u32 scan_items;  /* values for a work-item in a scan's block */
    u32 radix_bits;
    u32 cache_slots; /* tokens that a group's histogram counts in local memory */
    u32 tile_rows;
    u32 stage;     /* columns that a filter holds at a time; a multiple of 32 */
    u32 queue;     /* survivors that it gathers before a flush */
    u32 stretches; /* in a panel of the accumulators */
    u32 stretch_words;
    bool dispatch;      /* see kernels/common.cl */
    bool slow_popcount; /* see kernels/search/filter_portable.cl */
    bool simulated;
    bool caps_registers;
};

struct grid {
    size_t global;
    size_t local;
};

/* The launch for `items` items, of a kernel that allows groups of `kernel_limit`. Kernels stride
 * by the global size, so any grid gives the same answer. */
struct grid get_grid_config(const struct limits *limits, u32 kernel_limit, u64 items);

/* A CPU's cores, or a GPU's compute units at about the size of NVIDIA's and AMD's. */
u32 core_count(const struct limits *limits);

/* The work-items that keep the device busy, in groups of `group`. */
u32 resident_items(const struct limits *limits, u32 group);

/* The longest array whose 32-bit index no kernel's stride can wrap. */
u64 most_items(const struct limits *limits, u32 group);

struct tuning choose_tuning(const struct limits *limits, u32 kernel_limit, bool tiny);

#define BUILD_OPTIONS_SIZE 384
/* With `few_registers`, more groups run at once, where the driver can be told so. */
void tuning_build_options(const struct tuning *tuning, u32 variant, bool few_registers,
                          char options[BUILD_OPTIONS_SIZE]);

/* The device memory that a join may use; `requested` may be 0. */
u64 memory_budget(const struct limits *limits, u64 requested);

/* Higher is likelier to be faster. */
u64 device_rank(const struct limits *limits);

#endif
