/* The kernels by number. */
#ifndef SSJOIN_DEVICE_KERNELS_H
#define SSJOIN_DEVICE_KERNELS_H

/* Filters stand in order of width, and the tensor program's kernels last. */
/* clang-format off */
#define ALL_KERNELS(X)                                                                             \
    X(fill) X(copy) X(translate) X(find_starts) X(invert)                                          \
    X(scan_reduce_u32) X(scan_blocks_u32) X(scan_reduce_u64) X(scan_blocks_u64)                    \
    X(histogram_tokens) X(histogram_digits) X(scatter)                                             \
    X(fold_measure) X(fold_write) X(tokenize) X(tag_tokens)                                        \
    X(find_repeats) X(spread_keys) X(find_largest) X(count_quads) X(sort_sets)                     \
    X(count_long) X(list_long) X(find_repeats_long) X(sort_sets_long)                              \
    X(flag_used) X(list_used) X(assign_ranks)                                                      \
    X(find_leaders) X(describe_sets)                                                               \
    X(make_size_rules) X(count_entries) X(list_entries) X(fetch_entries) X(describe_entries)       \
    X(measure_tiles) X(sign_entries) X(sample_tiles)                                               \
    X(verify) X(verify_copies)                                                                     \
    X(expand) X(list_rights) X(list_lefts) X(gather_matches)                                       \
    X(filter_1) X(filter_2) X(filter_4) X(filter_8)                                                \
    X(filter_tensor_2) X(filter_tensor_4) X(filter_tensor_8)
/* clang-format on */

#define KERNEL_NUMBER(name) KERNEL_##name,
enum kernel {
    ALL_KERNELS(KERNEL_NUMBER) KERNEL_COUNT
};
#define PORTABLE_KERNELS KERNEL_filter_tensor_2

extern const char *const kernel_names[KERNEL_COUNT];

#endif
