/* For the portability tests: `kernel-variants DIR` writes the source of each GPU build of the
 * portable kernels to DIR/NAME.cl, and prints its name, local memory limit and build options. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "device/embedded.h"
#include "device/tuning.h"

static bool write_variant(const char *directory, u32 group, u64 local_memory)
{
    struct limits limits = {
        .type = DEVICE_GPU, .compute_units = 1, .max_group = group, .local_memory = local_memory};
    struct tuning tuning = choose_tuning(&limits, group, false);
    char options[BUILD_OPTIONS_SIZE];
    char path[PATH_MAX];
    tuning_build_options(&tuning, options);
    (void)snprintf(path, sizeof path, "%s/group%u.cl", directory, group);
    FILE *out = fopen(path, "w");
    if (!out) {
        perror(path);
        return false;
    }
    bool written = fputs(portable_source, out) >= 0;
    printf("group%u\t%" PRIu64 "\t%s\n", group, local_memory, options);
    return fclose(out) == 0 && written;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        (void)fputs("usage: kernel-variants DIR\n", stderr);
        return 2;
    }
    /* From the 32 KiB that OpenCL promises upward, the variants differ only in the group's size. */
    bool ok = write_variant(argv[1], 256, 32 * KIB) && write_variant(argv[1], 128, 32 * KIB) &&
              write_variant(argv[1], 64, 32 * KIB) && write_variant(argv[1], 32, 16 * KIB);
    return ok ? 0 : 1;
}
