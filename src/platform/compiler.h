/* Attributes that the systems' compilers spell differently. */
#ifndef SSJOIN_PLATFORM_COMPILER_H
#define SSJOIN_PLATFORM_COMPILER_H

#include <stdio.h>

/* MinGW has a printf of its own that knows C99's formats, where Microsoft's does not. */
#ifdef __MINGW_PRINTF_FORMAT
#define PRINTF_LIKE(index) __attribute__((format(__MINGW_PRINTF_FORMAT, index, (index) + 1)))
#else
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#endif

#endif
