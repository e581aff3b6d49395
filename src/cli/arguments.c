/* Not getopt_long: its abbreviations would break scripts whenever an option is added. */
#include "arguments.h"

#include <string.h>

#define HELP_INDENT 28

struct option_info {
    const char *name;
    const char *value; /* NULL for a flag */
    const char *help;
    char letter;
    const char *section; /* which starts with this option */
};

#define OPTION(id, ...) [OPTION_##id] = {.name = __VA_ARGS__}

static const struct option_info table[OPTION_END] = {
    OPTION(THRESHOLD, "threshold", "T",
           "least similarity: above 0, at most 1 (default 0.8);\n"
           "for overlap, a number of tokens; with --link, the\n"
           "least confidence; --top and --link also take 0",
           't', "Matching"),
    OPTION(MEASURE, "measure", "NAME",
           "jaccard (default), cosine, dice, containment,\n"
           "overlap; covers, the share of RIGHT's record in\n"
           "LEFT's; tfidf, in which rare tokens count more;\n"
           "for typos: levenshtein, osa, indel"),
    OPTION(MAX_EDITS, "max-edits", "K",
           "at most K edits apart (default: by levenshtein,\nand with no threshold)"),
    OPTION(REQUIRE, "require", "COL:MEASURE:T",
           "a pair must also reach T on this column, such as\n"
           "born:edits:1 or name:jaro-winkler:0.9 (repeatable)"),
    OPTION(TOKENS, "tokens", "KIND", "qgrams (default), words, ints, pg_trgm,\npy_stringmatching"),
    OPTION(QGRAM, "qgram", "N", "characters in a q-gram (default 3)", 'q'),
    OPTION(SHINGLE, "shingle", "N", "words in a token, with --tokens words (default 1)"),
    OPTION(MULTISET, "multiset", NULL, "count a repeated token each time"),
    OPTION(KEEP, "keep", "LIST", "do not fold these: case, accents, punctuation"),
    OPTION(FOLD, "fold", "names", "fold more: I.B.M. meets IBM, O'Brien meets OBrien"),

    OPTION(COLUMN, "column", "COL", "compare this column, by name or number (repeatable)", 0,
           "Input"),
    OPTION(BLOCK, "block", "COL", "compare only rows that agree here (repeatable)"),
    OPTION(BLOCK_ANY, "block-any", NULL, "it is enough that one --block agrees"),
    OPTION(ID, "id", "COL", "print this column in place of row numbers"),
    OPTION(RIGHT_COLUMN, "right-column", "COL", "--column for RIGHT, where the names differ"),
    OPTION(RIGHT_BLOCK, "right-block", "COL", "--block for RIGHT"),
    OPTION(RIGHT_REQUIRE, "right-require", "COL", "the column of each --require, for RIGHT"),
    OPTION(RIGHT_ID, "right-id", "COL", "--id for RIGHT"),
    OPTION(FORMAT, "format", "NAME", "lines, csv, tsv, jsonl (default: by extension)"),
    OPTION(DELIMITER, "delimiter", "CHAR", "what separates cells (default: by content)"),
    OPTION(NO_HEADER, "no-header", NULL, "the first row is data; columns go by number"),
    OPTION(NO_QUOTES, "no-quotes", NULL, "a quote in CSV or TSV is text like any other"),
    OPTION(BACKSLASH_QUOTES, "backslash-quotes", NULL, "in a quoted cell, \\\" stands for a quote"),
    OPTION(ALLOW_MISSING_COLUMNS, "allow-missing-columns", NULL,
           "a column that a shard lacks is empty"),
    OPTION(NA, "na", "TEXT", "a value that is just this is empty (repeatable)"),
    OPTION(ENCODING, "encoding", "NAME", "such as windows-1252 or cp932 (default: UTF-8)"),
    OPTION(RIGHT_ENCODING, "right-encoding", "NAME", "--encoding for RIGHT"),

    OPTION(LINK, "link", NULL,
           "each left record's best partner, if it is likely\n"
           "enough; needs no measure and no threshold",
           0, "Answers (default: every matching pair)"),
    OPTION(TOP, "top", "K", "each left record's K best matches"),
    OPTION(ONE_TO_ONE, "one-to-one", NULL, "best pairs first, using no record twice"),
    OPTION(ALL_LEFT, "all-left", NULL, "also the left records with no match: a left join"),
    OPTION(CLUSTERS, "clusters", NULL, "each record and the first record of its cluster"),
    OPTION(DEDUP, "dedup", NULL, "the rows that match no earlier row that is kept"),
    OPTION(UNMATCHED, "unmatched", NULL, "the left input's own rows that have no match"),
    OPTION(HISTOGRAM, "histogram", NULL,
           "pairs in each band of similarity, with examples;\n"
           "with --top 1 or --link, the best scores"),
    OPTION(EXPORT_SETS, "export-sets", "FILE", "write the token sets for other joins, and stop"),
    OPTION(COUNT, "count", NULL, "print only how many pairs, clusters or rows"),

    OPTION(SAVE_INDEX, "save-index", "PATH",
           "keep the input's text, keys, ids and --show columns\n"
           "in an index; with --dedup, of the rows that stay",
           0, "Indexes"),
    OPTION(INDEX, "index", "PATH",
           "this index stands for RIGHT; --dedup then also\ndrops the rows that match it"),
    OPTION(ADD_TO_INDEX, "add-to-index", "PATH",
           "add the input's rows; with --index and --dedup,\nthose that stay"),
    OPTION(INDEX_INFO, "index-info", "PATH", "check an index, and print its settings and size"),

    OPTION(OUTPUT, "output", "FILE",
           "write here, whole or not at all; with --dedup or\n"
           "--unmatched, FOLDER/ gets each shard by its name",
           'o', "Output"),
    OPTION(FORCE, "force", NULL, "let -o replace an index, and --save-index any file"),
    OPTION(OUTPUT_FORMAT, "output-format", "NAME",
           "tsv, csv, jsonl (default: by extension, or tsv)"),
    OPTION(TEXT, "text", NULL, "add the records' text"),
    OPTION(SHOW, "show", "COL", "add this column (repeatable)"),
    OPTION(ORIGIN, "origin", NULL, "add each record's file, and its row there"),
    OPTION(UNSORTED, "unsorted", NULL, "stream pairs in any order"),
    OPTION(STATS, "stats", NULL, "print counts and times as JSON on standard error"),
    OPTION(QUIET, "quiet", NULL, "no progress bar and no summary"),

    OPTION(DEVICE, "device", "LIST", "0, or 0,1, or all (default: the best GPU, else CPU)", 'd',
           "Devices and size"),
    OPTION(MAX_MEMORY, "max-memory", "SIZE", "host memory, such as 512M or 8G (default: half)"),
    OPTION(MAX_DEVICE_MEMORY, "max-device-memory", "SIZE", "memory on each device"),
    OPTION(SHARD, "shard", "I/N", "run share I of N, for job arrays; I counts from 1"),
    OPTION(PORTABLE, "portable", NULL, "turn vendor-specific kernels off"),

    OPTION(LIST_DEVICES, "list-devices", NULL, "list the OpenCL devices", 0, "Other commands"),
    OPTION(SELF_TEST, "self-test", NULL, "check the device against known answers"),
    OPTION(HELP, "help", NULL, "print this help", 'h'),
    OPTION(VERSION, "version", NULL, "print the version"),
};

const char *option_name(enum option option)
{
    return table[option].name;
}

static void print_option(FILE *file, const struct option_info *option)
{
    if (option->section)
        fprintf(file, "\n%s:\n", option->section);
    int width = option->letter ? fprintf(file, "  -%c, ", option->letter) : fprintf(file, "  ");
    width += fprintf(file, "--%s %s", option->name, option->value ? option->value : "");
    fprintf(file, "%*s", HELP_INDENT - width, "");
    for (const char *at = option->help; *at; at++) {
        fputc(*at, file);
        if (*at == '\n')
            fprintf(file, "%*s", HELP_INDENT, "");
    }
    fputc('\n', file);
}

void arguments_print_help(FILE *file)
{
    fputs("Usage: ssjoin-cl [options] FILE\n"
          "       ssjoin-cl [options] LEFT RIGHT\n"
          "\n"
          "Finds similar records, exactly, on a GPU or CPU.\n"
          "\n"
          "Link two tables, with no threshold to choose:\n"
          "  ssjoin-cl ours.csv theirs.csv --column name --link --text -o links.csv\n"
          "Remove near-duplicate rows:\n"
          "  ssjoin-cl customers.csv --column name --column city --dedup -o clean.csv\n"
          "Find each record's 5 nearest:\n"
          "  ssjoin-cl names.txt --measure tfidf --top 5 -t 0 --text\n"
          "Find typos:\n"
          "  ssjoin-cl names.txt --max-edits 1 --text\n"
          "List every pair at or above a similarity:\n"
          "  ssjoin-cl names.txt -t 0.7 --text\n"
          "Prepare a reference once, and look things up in it:\n"
          "  ssjoin-cl titles.txt --save-index titles.idx\n"
          "  ssjoin-cl wanted.txt --index titles.idx --top 1 -t 0.7 --text\n"
          "Deduplicate a corpus of shards:\n"
          "  ssjoin-cl corpus/ --column text --tokens words --shingle 5 --dedup -o clean/\n"
          "\n"
          "A file holds lines, CSV, TSV or JSON, and may be compressed; - is standard\n"
          "input. A folder, or a pattern in quotes, is one input made of those shards.\n"
          "Installed with pip, the command also reads and writes Parquet.\n"
          "Prints left, right and similarity, with records counted from 1.\n",
          file);
    for (size_t i = 0; i < OPTION_END; i++)
        print_option(file, &table[i]);
}

/* Finds the option that `word` names. `*value` is what is attached to it, or NULL. */
static enum option find_option(const char *word, const char **value)
{
    size_t length = strcspn(word + 2, "=");
    for (enum option option = 0; option < OPTION_END; option++) {
        const struct option_info *info = &table[option];
        if (word[1] == info->letter) {
            *value = word[2] ? word + 2 + (word[2] == '=') : NULL;
            return option;
        }
        if (word[1] == '-' && strlen(info->name) == length &&
            strncmp(word + 2, info->name, length) == 0) {
            *value = word[2 + length] ? word + 3 + length : NULL;
            return option;
        }
    }
    return OPTION_END;
}

static bool fail_unknown(ssjoin_error *error, const char *word)
{
    const char *name = word + strspn(word, "-");
    size_t length = strcspn(name, "=");
    size_t best = 2; /* a shared start must be longer than this to be worth a guess */
    const char *guess = NULL;
    for (size_t i = 0; i < OPTION_END; i++) {
        size_t shared = 0;
        while (shared < length && name[shared] == table[i].name[shared])
            shared++;
        if (shared > best) {
            best = shared;
            guess = table[i].name;
        }
    }
    if (guess)
        return error_misuse(error, "unknown option '%s'; did you mean --%s?", word, guess);
    return error_misuse(error, "unknown option '%s'; --help lists the options", word);
}

/* Takes the option at argv[*at], and moves to its value if that is the next word. */
static bool take_option(struct arguments *arguments, ssjoin_error *error, int argc, char **argv,
                        int *at)
{
    const char *value = NULL;
    enum option option = find_option(argv[*at], &value);
    if (option == OPTION_END)
        return fail_unknown(error, argv[*at]);
    const struct option_info *info = &table[option];
    if (value && !info->value)
        return error_misuse(error, "--%s takes no value", info->name);
    if (!value && info->value && *at + 1 == argc)
        return error_misuse(error, "--%s needs a value: --%s %s", info->name, info->name,
                            info->value);
    if (!value)
        value = info->value ? argv[++*at] : "";
    struct names *values = &arguments->values[option];
    if (values->count == INPUT_MAX_NAMES)
        return error_misuse(error, "--%s is given more often than the limit of %d", info->name,
                            INPUT_MAX_NAMES);
    values->items[values->count++] = value;
    return true;
}

/* What the files' names have in common, from which a pattern is made. */
struct likeness {
    const char *first;
    size_t head; /* the bytes at their starts */
    size_t tail; /* and at their ends, after those */
    size_t shortest;
};

static void note_file(struct likeness *likeness, const char *name)
{
    size_t size = strlen(name);
    if (!likeness->first)
        *likeness = (struct likeness){name, size, size, size};
    const char *first_end = likeness->first + strlen(likeness->first);
    size_t head = 0;
    size_t tail = 0;
    likeness->shortest = min64(likeness->shortest, size);
    while (head < likeness->head && name[head] == likeness->first[head])
        head++;
    while (tail < min64(likeness->tail, size) && name[size - 1 - tail] == *(first_end - 1 - tail))
        tail++;
    likeness->head = head;
    likeness->tail = tail;
}

static bool fail_third(ssjoin_error *error, const char *third, const struct likeness *likeness)
{
    const char *first = likeness->first;
    size_t head = likeness->head;
    const char *tail = first + strlen(first) - min64(likeness->tail, likeness->shortest - head);
    /* The wildcard stands for whole numbers and whole extensions. */
    while (head > 0 &&
           ((first[head - 1] >= '0' && first[head - 1] <= '9') || (first[head - 1] & 0x80)))
        head--;
    tail += strcspn(tail, "./");
    return error_misuse(error,
                        "'%s' is a third input; give one FILE, or LEFT and RIGHT. To read many "
                        "files as one input, give their folder, or a pattern in quotes: '%.*s*%s'",
                        third, (int)head, first, tail);
}

bool arguments_split(struct arguments *arguments, ssjoin_error *error, int argc, char **argv)
{
    bool only_files = false;
    struct likeness likeness = {0};
    for (int at = 1; at < argc; at++) {
        const char *word = argv[at];
        if (only_files || word[0] != '-' || word[1] == '\0') {
            note_file(&likeness, word);
            if (arguments->files.count < 3)
                arguments->files.items[arguments->files.count++] = word;
        } else if (strcmp(word, "--") == 0) {
            only_files = true;
        } else if (!take_option(arguments, error, argc, argv, &at)) {
            return false;
        }
    }
    return arguments->files.count < 3 || !likeness.first ||
           fail_third(error, arguments->files.items[2], &likeness);
}
