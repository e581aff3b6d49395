/* Launches kernels. Each has a struct of arguments, made from its signature by the build:
 *
 *     FOR_ITEMS(device, fill, count, .out = words, .value = 0);
 *
 * An argument that is missing, repeated, unknown or of another type does not compile. An array that
 * is NULL fails the device, unless the kernel declares it OPTIONAL. */
#ifndef SSJOIN_DEVICE_LAUNCH_H
#define SSJOIN_DEVICE_LAUNCH_H

#include "device/device.h"

#define ARGUMENT_WORDS 64 /* of 64 bits, in the largest struct; OpenCL promises twice that */

/* What one launch should take, well inside a display's watchdog. */
#define LAUNCH_TARGET_MS 50.0

/* Cuts a range into launches, from a first that suits the slowest device of its width, and then by
 * how long each took. */
struct slicer {
    u64 slice;
    u64 least;
    u64 most;
};

/* `weight` is as for launch_range. */
struct slicer slicer_start(u32 width, u32 group, u64 weight);

/* How many of the items that are left the next launch gets. */
u64 slicer_take(const struct slicer *slicer, u64 left);
void slicer_adapt(struct slicer *slicer, double ms);

/* One launch, on the grid for `items` work-items. */
void launch_once(struct device *device, enum kernel kernel, u64 items, const void *arguments);

/* Runs a RANGE kernel over `first` up to `last`, in as many launches as keeps each one short. If
 * some items can take far longer than usual, `weight` is how many times; else it is 1. */
void launch_range(struct device *device, enum kernel kernel, u64 first, u64 last, u64 weight,
                  const void *arguments);

#define FIFTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, ...) o
#define COUNT_ARGUMENTS(...)                                                                       \
    FIFTEENTH(__VA_ARGS__, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression,misc-redundant-expression) */
#define ARGUMENTS(name, ranged, ...)                                                               \
    ((void)sizeof(struct {                                                                         \
         _Static_assert(COUNT_ARGUMENTS(__VA_ARGS__) == NAMED_##name,                              \
                        "wrong number of arguments");                                              \
         _Static_assert((ranged) == RANGED_##name, "RANGE kernels take FOR_ITEMS, others LAUNCH"); \
         int checked;                                                                              \
     }),                                                                                           \
     &(struct name##_arguments){__VA_ARGS__})
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression,misc-redundant-expression) */

#define LAUNCH(device, name, items, ...)                                                           \
    launch_once(device, KERNEL_##name, items, ARGUMENTS(name, 0, __VA_ARGS__))
#define FOR_RANGE(device, name, first, last, weight, ...)                                          \
    launch_range(device, KERNEL_##name, first, last, weight, ARGUMENTS(name, 1, __VA_ARGS__))
#define FOR_ITEMS(device, name, items, ...) FOR_RANGE(device, name, 0, items, 1, __VA_ARGS__)

/* The work-items that it runs at once. */
u32 device_width(const struct device *device);

#endif
