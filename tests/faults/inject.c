#include "faults/inject.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/types.h>

#include "device/launch.h"

/* The linker gives these functions their names. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

static atomic_uint armed;
static atomic_long countdown;
static atomic_bool is_lasting;
static atomic_int failure;
static atomic_long objects;
static atomic_long programs;
static atomic_ulong largest_buffer;
static bool are_doubled;

/* The command that FAULT_LATE, FAULT_AT_END or FAULT_SLOW has picked. */
static _Atomic(cl_event) picked;
static atomic_uint picked_kind;

void fault_arm(unsigned kinds, long call, int code, bool lasting)
{
    countdown = call;
    failure = code;
    is_lasting = lasting;
    armed = kinds;
}

bool fault_disarm(void)
{
    armed = 0;
    return countdown < 0;
}

void fault_limit_buffers(unsigned long size)
{
    largest_buffer = size;
}

void fault_double_devices(bool doubled)
{
    are_doubled = doubled;
}

long live_objects(void)
{
    return objects + programs;
}

long live_programs(void)
{
    return programs;
}

static bool fails(unsigned kind)
{
    if (!(armed & kind))
        return false;
    long left = countdown--;
    return left == 0 || (left < 0 && is_lasting);
}

/* clang-format off */
#define WRAP(type, name, parameters, body)                                                         \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters { body }

#define HOST(type, name, parameters, arguments, failed)                                            \
    WRAP(type, name, parameters,                                                                   \
         if (!fails(FAULT_HOST)) return __real_##name arguments;                                   \
         errno = ENOMEM; return failed;)

#define CALL(name, parameters, arguments)                                                          \
    WRAP(cl_int, name, parameters, return fails(FAULT_DRIVER) ? failure : __real_##name arguments;)

/* Takes `event` as its last parameter. */
#define ENQUEUE(name, parameters, arguments, kinds)                                              \
    WRAP(cl_int, name, parameters,                                                                 \
         if (fails(FAULT_DRIVER)) return failure;                                                  \
         unsigned kind = fails(kinds) ? armed : 0;                                                 \
         cl_int code = kind == FAULT_LATE ? clEnqueueMarkerWithWaitList(q, 0, NULL, event)         \
                                          : __real_##name arguments;                               \
         if (kind) { picked_kind = kind; picked = *event; }                                        \
         objects += event && code == CL_SUCCESS;                                                   \
         return code;)

/* Takes `code` as its last parameter. */
#define CREATE(type, name, parameters, arguments, refused, counter)                                \
    WRAP(type, name, parameters,                                                                   \
         if (refused) { *code = CL_MEM_OBJECT_ALLOCATION_FAILURE; return NULL; }                   \
         if (fails(FAULT_DRIVER)) { *code = failure; return NULL; }                                \
         type made = __real_##name arguments;                                                      \
         (counter) += made != NULL;                                                                \
         return made;)

#define RELEASE(type, name, counter) WRAP(cl_int, name, (type x), (counter)--; return __real_##name(x);)

#define LATE (FAULT_LATE | FAULT_AT_END)

WRAP(void, launch_range, (struct device *d, enum kernel k, u64 f, u64 l, u64 w, const void *a),
     if (!((int)k == failure && f < l && fails(FAULT_SKIP))) __real_launch_range(d, k, f, l, w, a);)

HOST(void *, malloc, (size_t n), (n), NULL)
HOST(void *, calloc, (size_t n, size_t m), (n, m), NULL)
HOST(void *, realloc, (void *p, size_t n), (p, n), NULL)
HOST(int, pthread_create, (pthread_t *t, const pthread_attr_t *a, void *(*f)(void *), void *x),
     (t, a, f, x), EAGAIN)
HOST(int, posix_fallocate64, (int f, off_t o, off_t n), (f, o, n), ENOSPC)
HOST(ssize_t, pwrite64, (int f, const void *p, size_t n, off_t o), (f, p, n, o), -1)
HOST(ssize_t, pread64, (int f, void *p, size_t n, off_t o), (f, p, n, o), -1)
WRAP(void *, mmap64, (void *p, size_t n, int r, int g, int f, off_t o),
     errno = ENOMEM;
     void *pages = fails(FAULT_HOST) ? MAP_FAILED : __real_mmap64(p, n, r, g, f, o);
     objects += pages != MAP_FAILED;
     return pages;)
WRAP(int, munmap, (void *p, size_t n), objects--; return __real_munmap(p, n);)

#define INFO size_t n, void *v, size_t *r
#define WAITS cl_uint w, const cl_event *l, cl_event *event
CALL(clGetPlatformIDs, (cl_uint n, cl_platform_id *p, cl_uint *r), (n, p, r))
WRAP(cl_int, clGetDeviceIDs, (cl_platform_id p, cl_device_type t, cl_uint n, cl_device_id *d, cl_uint *r),
     cl_int code = fails(FAULT_DRIVER) ? failure : __real_clGetDeviceIDs(p, t, n, d, r);
     if (code == CL_SUCCESS && are_doubled) { d[1] = d[0]; *r = 2; }
     return code;)
CALL(clGetPlatformInfo, (cl_platform_id p, cl_uint i, INFO), (p, i, n, v, r))
WRAP(cl_int, clGetDeviceInfo, (cl_device_id d, cl_uint i, INFO),
     cl_int code = fails(FAULT_DRIVER) ? failure : __real_clGetDeviceInfo(d, i, n, v, r);
     if (i == CL_DEVICE_AVAILABLE && fails(FAULT_UNAVAILABLE)) *(cl_bool *)v = CL_FALSE;
     if (i == CL_DEVICE_VERSION && fails(FAULT_OLD)) memcpy(v, "OpenCL 1.1 ", 12);
     return code;)
CALL(clGetProgramInfo, (cl_program p, cl_uint i, INFO), (p, i, n, v, r))
CALL(clGetEventProfilingInfo, (cl_event e, cl_uint i, INFO), (e, i, n, v, r))
CALL(clGetKernelWorkGroupInfo, (cl_kernel k, cl_device_id d, cl_uint i, INFO), (k, d, i, n, v, r))
CALL(clBuildProgram, (cl_program p, cl_uint n, const cl_device_id *d, const char *o, void *f, void *u),
     (p, n, d, o, f, u))
CALL(clFlush, (cl_command_queue q), (q))
/* A wait that fails has still ended: the commands are over, though they may have gone wrong. */
WRAP(cl_int, clFinish, (cl_command_queue q),
     cl_int code = __real_clFinish(q); return fails(FAULT_DRIVER) ? failure : code;)
WRAP(cl_int, clWaitForEvents, (cl_uint n, const cl_event *e),
     cl_int code = __real_clWaitForEvents(n, e);
     if (*e == picked && picked_kind == FAULT_AT_END) picked_kind = FAULT_LATE;
     if (*e == picked && picked_kind == FAULT_SLOW) nanosleep(&(struct timespec){.tv_nsec = failure * 1000000L}, NULL);
     return fails(FAULT_DRIVER) ? failure : code;)
WRAP(cl_int, clGetEventInfo, (cl_event e, cl_uint i, INFO),
     cl_int code = __real_clGetEventInfo(e, i, n, v, r);
     if (e == picked && picked_kind == FAULT_LATE) *(cl_int *)v = failure;
     return fails(FAULT_DRIVER) ? failure : code;)
WRAP(cl_int, clSetKernelArg, (cl_kernel k, cl_uint i, size_t n, const void *v),
     return fails(FAULT_ARGUMENT) ? failure : __real_clSetKernelArg(k, i, n, v);)

ENQUEUE(clEnqueueNDRangeKernel, (cl_command_queue q, cl_kernel k, cl_uint d, const size_t *o,
        const size_t *g, const size_t *s, WAITS), (q, k, d, o, g, s, w, l, event), LATE | FAULT_SLOW)
ENQUEUE(clEnqueueReadBuffer, (cl_command_queue q, cl_mem m, cl_bool b, size_t o, size_t n, void *p,
        WAITS), (q, m, b, o, n, p, w, l, event), LATE)
ENQUEUE(clEnqueueWriteBuffer, (cl_command_queue q, cl_mem m, cl_bool b, size_t o, size_t n,
        const void *p, WAITS), (q, m, b, o, n, p, w, l, event), LATE)
ENQUEUE(clEnqueueCopyBuffer, (cl_command_queue q, cl_mem m, cl_mem t, size_t o, size_t p, size_t n,
        WAITS), (q, m, t, o, p, n, w, l, event), LATE)
/* PoCL never frees a buffer that is still mapped, so this one does its work before it fails. */
WRAP(cl_int, clEnqueueUnmapMemObject, (cl_command_queue q, cl_mem m, void *p, WAITS),
     cl_int code = __real_clEnqueueUnmapMemObject(q, m, p, w, l, event);
     objects += event && code == CL_SUCCESS;
     return fails(FAULT_DRIVER) ? failure : code;)
WRAP(void *, clEnqueueMapBuffer, (cl_command_queue q, cl_mem m, cl_bool b, cl_map_flags f, size_t o,
     size_t n, WAITS, cl_int *code),
     if (fails(FAULT_DRIVER)) { *code = failure; return NULL; }
     void *mapped = __real_clEnqueueMapBuffer(q, m, b, f, o, n, w, l, event, code);
     objects += event && mapped;
     return mapped;)

CREATE(cl_context, clCreateContext, (const cl_context_properties *p, cl_uint n, const cl_device_id *d,
       void *f, void *u, cl_int *code), (p, n, d, f, u, code), false, objects)
CREATE(cl_command_queue, clCreateCommandQueue, (cl_context c, cl_device_id d, cl_bitfield p,
       cl_int *code), (c, d, p, code), false, objects)
CREATE(cl_mem, clCreateBuffer, (cl_context c, cl_mem_flags f, size_t n, void *p, cl_int *code),
       (c, f, n, p, code), largest_buffer && n > largest_buffer, objects)
CREATE(cl_program, clCreateProgramWithSource, (cl_context c, cl_uint n, const char **s,
       const size_t *l, cl_int *code), (c, n, s, l, code), false, programs)
CREATE(cl_program, clCreateProgramWithBinary, (cl_context c, cl_uint n, const cl_device_id *d,
       const size_t *l, const unsigned char **b, cl_int *s, cl_int *code), (c, n, d, l, b, s, code),
       false, programs)
CREATE(cl_kernel, clCreateKernel, (cl_program p, const char *n, cl_int *code), (p, n, code), false,
       programs)

RELEASE(cl_context, clReleaseContext, objects)
RELEASE(cl_command_queue, clReleaseCommandQueue, objects)
RELEASE(cl_mem, clReleaseMemObject, objects)
RELEASE(cl_program, clReleaseProgram, programs)
RELEASE(cl_kernel, clReleaseKernel, programs)
WRAP(cl_int, clReleaseEvent, (cl_event e),
     objects--; if (e == picked) picked = NULL; return __real_clReleaseEvent(e);)
/* clang-format on */
