#include "missing.h"

#include <string.h>

/* Those of R, PostgreSQL and MySQL, spreadsheets, pandas and Python. */
const char *const missing_markers[MISSING_MARKERS] = {"NA",   "\\N", "NULL", "null", "(null)",
                                                      "N/A",  "n/a", "#N/A", "NaN",  "nan",
                                                      "<NA>", "NaT", "None"};

size_t missing_find(const char *const *words, size_t count, struct span value)
{
    const char *start = value.bytes;
    const char *end = start + value.size;
    while (start < end && *start == ' ')
        start++;
    while (start < end && end[-1] == ' ')
        end--;
    size_t size = (size_t)(end - start);
    for (size_t i = 0; i < count && size > 0; i++)
        if (words[i][0] == *start && strlen(words[i]) == size && memcmp(words[i], start, size) == 0)
            return i;
    return count;
}
