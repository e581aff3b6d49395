/* Build tool: `embed OUTPUT SYMBOL FILE...` writes the files, joined, as one C string. */
#include <stdio.h>
#include <string.h>

static void put_byte(FILE *out, int byte)
{
    (void)fprintf(out, "%d,%s", byte, byte == '\n' ? "\n" : "");
}

static int put_file(FILE *out, const char *path)
{
    FILE *in = fopen(path, "rb");
    if (!in) {
        perror(path);
        return 1;
    }
    /* A driver's build log then names the real file and line. */
    const char *slash = strrchr(path, '/');
    char marker[256];
    (void)snprintf(marker, sizeof marker, "#line 1 \"%s\"\n", slash ? slash + 1 : path);
    for (const char *c = marker; *c; c++)
        put_byte(out, *c);
    for (int byte = getc(in); byte != EOF; byte = getc(in))
        put_byte(out, byte);
    int failed = ferror(in);
    return fclose(in) || failed;
}

int main(int argc, char **argv)
{
    FILE *out = argc > 3 ? fopen(argv[1], "w") : NULL;
    if (!out) {
        (void)fputs("usage: embed OUTPUT SYMBOL FILE...\n", stderr);
        return 1;
    }
    int failed = 0;
    (void)fprintf(out, "const char %s[] = {\n", argv[2]);
    for (int i = 3; i < argc; i++)
        failed |= put_file(out, argv[i]);
    (void)fputs("0};\n", out);
    failed |= ferror(out);
    return fclose(out) || failed;
}
