/* Makes one call of the library fail, through the linker's --wrap. */
#ifndef TESTS_INJECT_H
#define TESTS_INJECT_H

#include <stdbool.h>

enum fault_kind {
    FAULT_HOST = 1,        /* malloc, mmap, threads and temporary files */
    FAULT_DRIVER = 2,      /* OpenCL calls but the next kind's */
    FAULT_ARGUMENT = 4,    /* clSetKernelArg, which outnumbers the rest */
    FAULT_WRONG_ANSWER = 8 /* the verification silently does not run */
};

/* The call of those kinds with this number, from 0, fails; an OpenCL call with `code`. With
 * `lasting`, so do all later ones. */
void fault_arm(unsigned kinds, long call, int code, bool lasting);

/* Returns whether the call was reached. */
bool fault_disarm(void);

/* Refuses device buffers above this size; 0 for none. */
void fault_limit_buffers(unsigned long size);

/* OpenCL objects and mappings that the library has made and not released. */
long live_objects(void);

#endif
