/* The OpenCL 1.2 API, which on macOS is a framework with headers of its own. */
#ifndef SSJOIN_PLATFORM_OPENCL_H
#define SSJOIN_PLATFORM_OPENCL_H

#ifdef __APPLE__
#define CL_SILENCE_DEPRECATION
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#endif
