#include "faults/inject.h"

#include <CL/cl.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/types.h>

/* The linker gives these functions their names. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

static atomic_uint armed;
static atomic_long countdown;
static atomic_bool is_lasting;
static atomic_int failure;
static atomic_long objects;
static atomic_ulong largest_buffer;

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

long live_objects(void)
{
    return objects;
}

static bool fails(enum fault_kind kind)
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
#define ENQUEUE(name, parameters, arguments, skipped)                                              \
    WRAP(cl_int, name, parameters,                                                                 \
         if (fails(FAULT_DRIVER)) return failure;                                                  \
         cl_int code = (skipped) ? clEnqueueMarkerWithWaitList(q, 0, NULL, event)                  \
                                 : __real_##name arguments;                                        \
         objects += event && code == CL_SUCCESS;                                                   \
         return code;)

/* Takes `code` as its last parameter. */
#define CREATE(type, name, parameters, arguments, refused, counted)                                \
    WRAP(type, name, parameters,                                                                   \
         if (refused) { *code = CL_MEM_OBJECT_ALLOCATION_FAILURE; return NULL; }                   \
         if (fails(FAULT_DRIVER)) { *code = failure; return NULL; }                                \
         type made = __real_##name arguments;                                                      \
         objects += made && (counted);                                                             \
         return made;)

#define RELEASE(type, name) WRAP(cl_int, name, (type x), objects--; return __real_##name(x);)

static bool is_skipped(cl_kernel kernel)
{
    char name[64] = "";
    if (armed & FAULT_WRONG_ANSWER)
        clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    return strcmp(name, "verify") == 0 && fails(FAULT_WRONG_ANSWER);
}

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
CALL(clGetDeviceIDs, (cl_platform_id p, cl_device_type t, cl_uint n, cl_device_id *d, cl_uint *r),
     (p, t, n, d, r))
CALL(clGetPlatformInfo, (cl_platform_id p, cl_uint i, INFO), (p, i, n, v, r))
CALL(clGetDeviceInfo, (cl_device_id d, cl_uint i, INFO), (d, i, n, v, r))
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
     cl_int code = __real_clWaitForEvents(n, e); return fails(FAULT_DRIVER) ? failure : code;)
WRAP(cl_int, clSetKernelArg, (cl_kernel k, cl_uint i, size_t n, const void *v),
     return fails(FAULT_ARGUMENT) ? failure : __real_clSetKernelArg(k, i, n, v);)

ENQUEUE(clEnqueueNDRangeKernel, (cl_command_queue q, cl_kernel k, cl_uint d, const size_t *o,
        const size_t *g, const size_t *s, WAITS), (q, k, d, o, g, s, w, l, event), is_skipped(k))
ENQUEUE(clEnqueueReadBuffer, (cl_command_queue q, cl_mem m, cl_bool b, size_t o, size_t n, void *p,
        WAITS), (q, m, b, o, n, p, w, l, event), false)
ENQUEUE(clEnqueueWriteBuffer, (cl_command_queue q, cl_mem m, cl_bool b, size_t o, size_t n,
        const void *p, WAITS), (q, m, b, o, n, p, w, l, event), false)
/* PoCL never frees a buffer that is still mapped, so this one does its work before it fails. */
WRAP(cl_int, clEnqueueUnmapMemObject, (cl_command_queue q, cl_mem m, void *p, WAITS),
     cl_int code = __real_clEnqueueUnmapMemObject(q, m, p, w, l, event);
     return fails(FAULT_DRIVER) ? failure : code;)

CREATE(cl_context, clCreateContext, (const cl_context_properties *p, cl_uint n, const cl_device_id *d,
       void *f, void *u, cl_int *code), (p, n, d, f, u, code), false, true)
CREATE(cl_command_queue, clCreateCommandQueue, (cl_context c, cl_device_id d, cl_bitfield p,
       cl_int *code), (c, d, p, code), false, true)
CREATE(cl_mem, clCreateBuffer, (cl_context c, cl_mem_flags f, size_t n, void *p, cl_int *code),
       (c, f, n, p, code), largest_buffer && n > largest_buffer, true)
CREATE(cl_program, clCreateProgramWithSource, (cl_context c, cl_uint n, const char **s,
       const size_t *l, cl_int *code), (c, n, s, l, code), false, true)
CREATE(cl_program, clCreateProgramWithBinary, (cl_context c, cl_uint n, const cl_device_id *d,
       const size_t *l, const unsigned char **b, cl_int *s, cl_int *code), (c, n, d, l, b, s, code),
       false, true)
CREATE(cl_kernel, clCreateKernel, (cl_program p, const char *n, cl_int *code), (p, n, code), false,
       true)
CREATE(void *, clEnqueueMapBuffer, (cl_command_queue q, cl_mem m, cl_bool b, cl_map_flags f, size_t o,
       size_t n, WAITS, cl_int *code), (q, m, b, f, o, n, w, l, event, code), false, false)

RELEASE(cl_context, clReleaseContext)
RELEASE(cl_command_queue, clReleaseCommandQueue)
RELEASE(cl_mem, clReleaseMemObject)
RELEASE(cl_program, clReleaseProgram)
RELEASE(cl_kernel, clReleaseKernel)
RELEASE(cl_event, clReleaseEvent)
/* clang-format on */
