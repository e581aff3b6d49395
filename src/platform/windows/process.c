#include "platform/process.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "platform/windows/win32.h"

const char *const system_opencl_library = "OpenCL.dll";
const char *const system_driver_advice =
    "Install the newest driver of your GPU from NVIDIA, AMD or Intel, which includes OpenCL. To "
    "run "
    "on the CPU, install Intel's CPU Runtime for OpenCL Applications";

int process_id(void)
{
    return (int)GetCurrentProcessId();
}

double now_ms(void)
{
    LARGE_INTEGER ticks;
    LARGE_INTEGER per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return (double)ticks.QuadPart * 1e3 / (double)per_second.QuadPart;
}

bool process_path_variable(const char *name, char path[PATH_SIZE])
{
    wchar_t wide_name[MAX_PATH];
    wchar_t value[PATH_SIZE] = L"";
    MultiByteToWideChar(CP_UTF8, 0, name, -1, wide_name, MAX_PATH);
    SetLastError(ERROR_SUCCESS);
    if (GetEnvironmentVariableW(wide_name, value, PATH_SIZE) >= PATH_SIZE ||
        GetLastError() == ERROR_ENVVAR_NOT_FOUND || !win32_narrow(value, path))
        return false;
    path_use_slashes(path);
    return true;
}

static BOOL CALLBACK find_temp_folder(INIT_ONCE *once, void *folder, void **unused)
{
    (void)once;
    (void)unused;
    wchar_t wide[PATH_SIZE] = L".";
    if (!process_path_variable("TMPDIR", folder) || !*(char *)folder) {
        GetTempPathW(PATH_SIZE, wide);
        win32_narrow(wide, folder);
    }
    return TRUE;
}

const char *system_temp_folder(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    static char folder[PATH_SIZE];
    InitOnceExecuteOnce(&once, find_temp_folder, folder, NULL);
    return folder;
}

bool system_cache_folder(char path[PATH_SIZE])
{
    return process_path_variable("LOCALAPPDATA", path) && *path;
}

/* It stays loaded, since drivers do not expect otherwise. The working folder is not searched. */
bool system_has_library(const char *name)
{
    return LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS) != NULL;
}

bool system_describe_error(int number, char *text, size_t size)
{
    if (number == EBUSY)
        return snprintf(text, size, "Another program has it open") > 0;
    return strerror_s(text, size, number) == 0;
}
