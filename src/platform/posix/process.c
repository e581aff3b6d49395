#include "platform/process.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

const char *const system_opencl_library = NULL;

#ifdef __APPLE__
const char *const system_driver_advice =
    "macOS has its own OpenCL, which offers no device here, as in most virtual machines";
#define HOME_CACHES "Library/Caches"
#else
const char *const system_driver_advice = NULL;
#define HOME_CACHES ".cache"
#endif

int process_id(void)
{
    return getpid();
}

double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

bool process_path_variable(const char *name, char path[PATH_SIZE])
{
    const char *value = getenv(name);
    return value && snprintf(path, PATH_SIZE, "%s", value) < PATH_SIZE;
}

const char *system_temp_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

bool system_cache_folder(char path[PATH_SIZE])
{
    const char *home = getenv("HOME");
    return (process_path_variable("XDG_CACHE_HOME", path) && *path) ||
           (home && *home && snprintf(path, PATH_SIZE, "%s/" HOME_CACHES, home) < PATH_SIZE);
}

bool system_has_library(const char *name)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (library)
        dlclose(library);
    return library != NULL;
}

bool system_describe_error(int number, char *text, size_t size)
{
    return strerror_r(number, text, size) == 0;
}
