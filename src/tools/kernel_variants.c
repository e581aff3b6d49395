/* For the portability tests: `kernel-variants DIR` writes the source of each GPU build of each
 * program to DIR/NAME.cl, and prints its name, local memory limit and build options. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "device/embedded.h"
#include "device/tuning.h"

static bool write_program(const char *directory, const struct program_info *program, u32 group,
                          u64 local_memory)
{
    struct limits limits = {
        .type = DEVICE_GPU, .compute_units = 1, .max_group = group, .local_memory = local_memory};
    struct tuning tuning = choose_tuning(&limits, group, false);
    char options[BUILD_OPTIONS_SIZE];
    char name[64];
    char path[PATH_MAX];
    tuning_build_options(&tuning, program->variant, false, options);
    (void)snprintf(name, sizeof name, "%s%u-group%u", program->name, program->variant, group);
    (void)snprintf(path, sizeof path, "%s/%s.cl", directory, name);
    FILE *out = fopen(path, "w");
    if (!out) {
        perror(path);
        return false;
    }
    bool written = fputs(program->source, out) >= 0;
    printf("%s\t%" PRIu64 "\t%s\n", name, local_memory, options);
    return fclose(out) == 0 && written;
}

static bool write_variant(const char *directory, u32 group, u64 local_memory)
{
    bool ok = true;
    for (enum program program = 0; ok && program < PROGRAM_COUNT; program++)
        ok = write_program(directory, &program_infos[program], group, local_memory);
    return ok;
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
