/* Makes one call of the library fail, through the linker's --wrap. */
#ifndef TESTS_INJECT_H
#define TESTS_INJECT_H

#include <CL/cl.h>
#include <stdbool.h>

enum fault_kind {
    FAULT_HOST = 1,     /* malloc, mmap, threads and temporary files */
    FAULT_DRIVER = 2,   /* OpenCL calls but the next kind's */
    FAULT_ARGUMENT = 4, /* clSetKernelArg, which outnumbers the rest */
    FAULT_SKIP = 8,     /* the kernel whose number is the code silently does not run */
    FAULT_LATE = 16,    /* a command is accepted, does not run, and only its event says so */
    FAULT_AT_END = 32,  /* likewise, but it runs, and its event says so only after a wait */
    FAULT_SLOW = 64,    /* the wait for a launch takes as many ms as the code */
    FAULT_UNAVAILABLE = 128,
    FAULT_OLD = 256 /* a device has OpenCL 1.1 */
};

/* The call of those kinds with this number, from 0, fails; an OpenCL call with `code`. With
 * `lasting`, so do all later ones. */
void fault_arm(unsigned kinds, long call, int code, bool lasting);

/* Returns whether the call was reached. */
bool fault_disarm(void);

/* Refuses device buffers above this size; 0 for none. */
void fault_limit_buffers(unsigned long size);

/* Makes each platform list its first device twice. */
void fault_double_devices(bool doubled);

/* OpenCL objects and mappings that the library has made and not released. */
long live_objects(void);

/* The programs and kernels among them. */
long live_programs(void);

#endif
