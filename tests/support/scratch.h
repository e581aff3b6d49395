/* Folders for a test's files, on any system. */
#ifndef TESTS_SCRATCH_H
#define TESTS_SCRATCH_H

#include "platform/path.h"

/* A cmocka test's set-up, which makes the path of a new folder its state. */
int set_up_scratch(void **state);

/* Removes that, with all that it holds. */
int tear_down_scratch(void **state);

/* Writes FOLDER/NAME, and returns it. */
char *scratch_path(char path[PATH_SIZE], const char *folder, const char *name);

/* How many entries a folder has. Unless `last` is NULL, it gets the path of one. */
unsigned scratch_count(const char *folder, char last[PATH_SIZE]);

#endif
