#include "base/machine.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/util.h"
#include "platform/memory.h"
#include "platform/path.h"

static u64 read_limit(const char *root, const char *group, const char *name, bool version_1)
{
    char path[2 * PATH_SIZE];
    char text[32] = "";
    (void)snprintf(path, sizeof path, "%s%s%s/%s", root, version_1 ? "/memory" : "", group, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return UINT64_MAX;
    u64 limit = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
    (void)fclose(file);
    return limit ? limit : UINT64_MAX; /* "max" reads as 0 */
}

u64 control_group_limit(const char *root, const char *listing)
{
    u64 limit = UINT64_MAX;
    char line[PATH_SIZE];
    FILE *file = listing ? fopen(listing, "re") : NULL;
    while (file && fgets(line, sizeof line, file)) {
        bool version_1 = strstr(line, ":memory:/") != NULL;
        char *group = strchr(line, '/');
        if (!group || (!version_1 && strncmp(line, "0::", 3) != 0))
            continue;
        for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
            *end = '\0';
            const char *name = version_1 ? "memory.limit_in_bytes" : "memory.max";
            limit = min64(limit, read_limit(root, group, name, version_1));
        }
    }
    if (file)
        (void)fclose(file);
    return limit;
}

u64 machine_memory(void)
{
    static _Atomic u64 known;
    if (!known)
        known = min64(system_memory(),
                      control_group_limit(system_control_groups, system_own_control_groups));
    return known;
}
