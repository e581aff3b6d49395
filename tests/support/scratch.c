#include "support/scratch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "platform/file.h"
#include "platform/process.h"

char *scratch_path(char path[PATH_SIZE], const char *folder, const char *name)
{
    if (snprintf(path, PATH_SIZE, "%s/%s", folder, name) >= PATH_SIZE)
        abort();
    return path;
}

int set_up_scratch(void **state)
{
    char *path = *state = malloc(PATH_SIZE);
    for (unsigned i = 0; path; i++) {
        char name[64];
        (void)snprintf(name, sizeof name, "ssjoin-test-%d-%u", process_id(), i);
        path_use_slashes(scratch_path(path, system_temp_folder(), name));
        if (folder_make(path, 0))
            return 0;
        if (errno != EEXIST)
            break;
    }
    return -1;
}

static bool remove_entry(void *folder, const char *name)
{
    char path[PATH_SIZE];
    struct file_status status;
    path_status_of(scratch_path(path, folder, name), &status);
    return status.kind == KIND_FOLDER ? folder_list(path, remove_entry, path) && folder_remove(path)
                                      : file_remove(path);
}

int tear_down_scratch(void **state)
{
    bool removed = folder_list(*state, remove_entry, *state) && folder_remove(*state);
    free(*state);
    return removed ? 0 : -1;
}

struct entry_count {
    const char *folder;
    char *last;
    unsigned count;
};

static bool count_entry(void *user, const char *name)
{
    struct entry_count *entries = user;
    entries->count++;
    return !entries->last || scratch_path(entries->last, entries->folder, name);
}

unsigned scratch_count(const char *folder, char last[PATH_SIZE])
{
    struct entry_count entries = {folder, last, 0};
    if (!folder_list(folder, count_entry, &entries))
        abort();
    return entries.count;
}
