#include "platform/console.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

#include "platform/file.h"
#include "platform/windows/win32.h"

#include <shellapi.h>

#define STATUS_OF_SIGPIPE 141 /* as a POSIX shell reports it */

static struct process_handlers watchers;

/* They are never freed, and without memory the others stay. */
void process_take_arguments(int *argc, char ***argv)
{
    int count = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    size_t room = 3 * wcslen(GetCommandLineW()) + PATH_SIZE;
    char **words = wide ? calloc(1, ((size_t)count + 1) * sizeof *words + room) : NULL;
    if (!words)
        return;
    char *text = (char *)(words + count + 1);
    for (int i = 0; i < count; i++) {
        words[i] = text;
        int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, text, (int)room, NULL, NULL);
        text += size;
        room -= (size_t)size;
    }
    LocalFree(wide);
    *argc = count;
    *argv = words;
}

/* The C runtime keeps the three numbers even for streams that are missing. */
void process_prepare_streams(void)
{
    for (int file = STANDARD_INPUT; file <= STANDARD_ERROR; file++)
        (void)_setmode(file, _O_BINARY);
}

bool file_is_terminal(int file)
{
    return GetConsoleMode(win32_handle(file), &(DWORD){0});
}

bool terminal_can_draw(int file)
{
    DWORD mode = 0;
    return GetConsoleMode(win32_handle(file), &mode) &&
           SetConsoleMode(win32_handle(file), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

unsigned terminal_width(int file)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    return GetConsoleScreenBufferInfo(win32_handle(file), &screen)
               ? (unsigned)(screen.srWindow.Right - screen.srWindow.Left + 1)
               : 0;
}

/* Not by exit, which unloads a driver after it has killed that driver's threads. */
static _Noreturn void end_at_once(UINT status)
{
    if (watchers.on_end)
        watchers.on_end();
    TerminateProcess(GetCurrentProcess(), status);
    abort();
}

static BOOL WINAPI on_control(DWORD event)
{
    (void)event;
    end_at_once(CONTROL_C_EXIT);
}

static LONG CALLBACK on_exception(EXCEPTION_POINTERS *exception)
{
    const EXCEPTION_RECORD *record = exception->ExceptionRecord;
    if (record->ExceptionCode == EXCEPTION_IN_PAGE_ERROR)
        watchers.on_lost_page((const void *)record->ExceptionInformation[1]);
    return EXCEPTION_CONTINUE_SEARCH;
}

void process_watch(struct process_handlers handlers)
{
    watchers = handlers;
    SetConsoleCtrlHandler(on_control, TRUE);
    AddVectoredExceptionHandler(1, on_exception);
}

void process_end_for_pipe(void)
{
    end_at_once(STATUS_OF_SIGPIPE);
}
