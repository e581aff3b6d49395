#include "help.h"

#include "base/option_text.h"

#define INDENT 28
#define WIDTH 80

static const char jobs[] =
    "Usage: ssjoin-cl [options] FILE [RIGHT]\n"
    "Finds similar records, exactly, on a GPU or CPU.\n"
    "\n"
    "Link two tables, or group the duplicates in one, with nothing to set:\n"
    "  ssjoin-cl ours.csv theirs.csv --id id --link -o links.csv --report links.html\n"
    "  ssjoin-cl customers.csv --id id --link --clusters -o groups.csv\n"
    "Remove near-duplicate rows, and list what went:\n"
    "  ssjoin-cl shops.csv --column name --dedup -o clean.csv --dropped gone.csv\n"
    "Deduplicate a corpus of shards:\n"
    "  ssjoin-cl corpus/ --column text --tokens words --shingle 5 --dedup -o clean/\n"
    "List every pair at or above a similarity, or with a typo:\n"
    "  ssjoin-cl names.txt -t 0.7 --text\n"
    "  ssjoin-cl names.txt --max-edits 1 --text\n"
    "Find each record's 5 nearest:\n"
    "  ssjoin-cl names.txt --measure tfidf --top 5 -t 0 --text\n"
    "Prepare a reference once, and look things up in it:\n"
    "  ssjoin-cl titles.txt --save-index titles.ssjoin\n"
    "  ssjoin-cl wanted.txt --index titles.ssjoin --top 1 -t 0.7 --text\n"
    "\n"
    "FILE holds lines, CSV, TSV or JSON, and may be compressed; - is standard input.\n"
    "A folder is one input. Installed with pip, it also takes Parquet and .xlsx.\n"
    "Pairs are printed as left, right and similarity, with records counted from 1.\n";

static void print_wrapped(const char *text, int column)
{
    if (column >= INDENT) {
        putchar('\n');
        column = 0;
    }
    while (*text) {
        size_t length = strlen(text);
        if (length > WIDTH - INDENT)
            for (length = WIDTH - INDENT; length > 1 && text[length] != ' ';)
                length--;
        printf("%*s%.*s\n", INDENT - column, "", (int)length, text);
        text += length + (text[length] == ' ');
        column = 0;
    }
}

void help_print(bool is_short)
{
    char text[OPTION_HELP_SIZE];
    const ssjoin_option *option;
    fputs(jobs, stdout);
    if (is_short)
        puts("--help lists every option.");
    for (size_t i = 0; !is_short && (option = ssjoin_option_at(i)); i++) {
        if (option->section)
            printf("\n%s:\n", option->section);
        int column = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
        column += printf("%s%s%s", FLAG_OF(option), option->value ? " " : "",
                         option->value ? option->value : "");
        print_wrapped(full_help(option, text), column);
    }
}
