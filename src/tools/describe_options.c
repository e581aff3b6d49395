/* Writes the table of options into the man page, a shell's completions or Python's keywords.
 *
 *     describe-options man|bash|zsh TEMPLATE
 *     describe-options python
 *
 * The template is copied to standard output, with the options in place of its line that has the
 * word OPTION_TABLE. */
#include "base/option_text.h"
#include "tools/describe_python.h"

static void print_escaped(const char *text, const char *special, const char *before)
{
    for (; *text; text++)
        printf("%s%c", strchr(special, *text) ? before : "", *text);
}

static void print_man(const ssjoin_option *option)
{
    char help[OPTION_HELP_SIZE];
    if (option->section)
        printf(".SS %s\n", option->section);
    printf(".TP\n");
    if (option->letter)
        printf("\\fB\\-%c\\fP, ", option->letter);
    printf("\\fB");
    print_escaped(FLAG_OF(option), "-", "\\");
    printf("\\fP \\fI%s\\fP\n", option->value ? option->value : "");
    print_escaped(full_help(option, help), "-", "\\");
    printf("\n");
}

static void print_choices(const ssjoin_option *option)
{
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        printf("%s%s", i ? " " : "", option->choices[i]);
}

static bool takes_path(const ssjoin_option *option)
{
    return option->type == SSJOIN_OPTION_PATH || option->type == SSJOIN_OPTION_TABLE;
}

static void print_bash(const ssjoin_option *option)
{
    printf("    flags+=' %s'\n", FLAG_OF(option));
    if (!option->value || takes_path(option))
        return;
    printf("    values[%s]='", FLAG_OF(option));
    print_choices(option);
    printf("'\n");
    if (option->letter)
        printf("    values[-%c]=${values[%s]}\n", option->letter, FLAG_OF(option));
}

static void print_zsh(const ssjoin_option *option)
{
    const char *equals = option->value ? "=" : "";
    if (option->letter)
        printf("  '(-%c %s)'{-%c+,%s=}\"[", option->letter, FLAG_OF(option), option->letter,
               FLAG_OF(option));
    else
        printf("  \"%s%s%s[", option->is_list ? "*" : "", FLAG_OF(option), equals);
    print_escaped(option->help, "[]\"$`", "\\");
    printf("]");
    if (option->value) {
        printf(":");
        print_escaped(option->value, ":", "\\");
        printf(":%s", takes_path(option) ? "_files"
                      : !option->choices ? " "
                      : option->is_list  ? "_sequence compadd - "
                                         : "(");
        print_choices(option);
        printf("%s", option->choices && !option->is_list ? ")" : "");
    }
    printf("\" \\\n");
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "python") == 0) {
        describe_python();
        return fflush(stdout) != 0;
    }
    FILE *template = argc == 3 ? fopen(argv[2], "r") : NULL;
    if (!template) {
        fputs("usage: describe-options man|bash|zsh TEMPLATE, or python\n", stderr);
        return 2;
    }
    void (*print)(const ssjoin_option *) = strcmp(argv[1], "man") == 0    ? print_man
                                           : strcmp(argv[1], "bash") == 0 ? print_bash
                                                                          : print_zsh;
    for (char line[1024]; fgets(line, sizeof line, template);) {
        bool is_place = strstr(line, "OPTION_TABLE");
        if (!is_place)
            fputs(line, stdout);
        for (size_t i = 0; is_place && ssjoin_option_at(i); i++)
            print(ssjoin_option_at(i));
    }
    return fclose(template) != 0 || fflush(stdout) != 0;
}
