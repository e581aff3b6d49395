/* cmocka, seeded randomness, and a device for tests of the library's insides. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "device/primitives.h"

/* Zeroed, and never NULL. */
void *allocate(size_t count, size_t size);

u32 random_below(u64 *seed, u32 limit);

/* The default device under $SSJOIN_CL_TUNE. Says which it is. */
struct device *open_test_device(void);

/* A cmocka group's set-up and tear-down, which make that device its state. */
int set_up_device(void **state);
int tear_down_device(void **state);

/* Likewise for a context. */
int set_up_context(void **state);
int tear_down_context(void **state);

void assert_device_ok(const struct device *device);

/* `full` on a real device, and `small` under Oclgrind. */
u32 scaled(const struct device *device, u32 full, u32 small);

struct buffer *to_device(struct device *device, const void *values, u64 count, size_t size);
void *from_device(struct device *device, struct buffer *buffer, u64 count, size_t size);

int compare_u32(const void *x, const void *y);
int compare_u64(const void *x, const void *y);

#endif
