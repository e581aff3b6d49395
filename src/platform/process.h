/* This process and its surroundings. */
#ifndef SSJOIN_PLATFORM_PROCESS_H
#define SSJOIN_PLATFORM_PROCESS_H

#include <stddef.h>

#include "platform/path.h"

int process_id(void);

/* By a clock that never jumps. */
double now_ms(void);

/* Whether a variable of the environment is set, and fits. */
bool process_path_variable(const char *name, char path[PATH_SIZE]);

/* $TMPDIR, else the system's. */
const char *system_temp_folder(void);

/* Where the user's programs keep their caches, if anywhere. */
bool system_cache_folder(char path[PATH_SIZE]);

/* Whether a shared library can be loaded. */
bool system_has_library(const char *name);

/* The ICD loader, where a program can start without it. Else NULL. */
extern const char *const system_opencl_library;

/* What to install for lack of a device, where the system has no packages for that. Else NULL. */
extern const char *const system_driver_advice;

/* The system's words for an errno. */
bool system_describe_error(int number, char *text, size_t size);

#endif
