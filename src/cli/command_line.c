/* Not getopt_long: its abbreviations would break scripts whenever an option is added. */
#include "command_line.h"

#include "base/option_text.h"
#include "base/util.h"

const char *command_line_get(const struct command_line *line, const char *name)
{
    ssjoin_names values = ssjoin_query_get(line->query, name);
    return values.count ? values.items[values.count - 1] : NULL;
}

/* How many bytes of a flag, without its dashes, agree with an option's name. */
static size_t shared_start(const char *flag, const char *name)
{
    size_t shared = 0;
    while (name[shared] && flag[shared] == (name[shared] == '_' ? '-' : name[shared]))
        shared++;
    return shared;
}

/* Finds the option that `word` names. `*value` is what is attached to it, or NULL. */
static const ssjoin_option *find_option(const char *word, const char **value)
{
    size_t length = strcspn(word + 2, "=");
    const ssjoin_option *option;
    for (size_t i = 0; (option = ssjoin_option_at(i)); i++) {
        if (word[1] == option->letter) {
            *value = word[2] ? word + 2 + (word[2] == '=') : NULL;
            break;
        }
        if (word[1] == '-' && strlen(option->name) == length &&
            shared_start(word + 2, option->name) == length) {
            *value = word[2 + length] ? word + 3 + length : NULL;
            break;
        }
    }
    return option;
}

static bool fail_unknown(ssjoin_error *error, const char *word)
{
    size_t best = 2; /* a shared start must be longer than this to be worth a guess */
    const ssjoin_option *guess = NULL;
    const ssjoin_option *option;
    for (size_t i = 0; (option = ssjoin_option_at(i)); i++) {
        size_t shared = shared_start(word + strspn(word, "-"), option->name);
        if (shared > best) {
            best = shared;
            guess = option;
        }
    }
    if (guess)
        return error_misuse(error, "unknown option '%s'; did you mean %s?", word, FLAG_OF(guess));
    return error_misuse(error, "unknown option '%s'; --help lists the options", word);
}

/* Takes the option at argv[*at], and moves to its value if that is the next word. */
static bool take_option(struct command_line *line, int argc, char **argv, int *at,
                        ssjoin_error *error)
{
    const char *value = NULL;
    const ssjoin_option *option = find_option(argv[*at], &value);
    if (!option)
        return fail_unknown(error, argv[*at]);
    if (!value && option->value && *at + 1 == argc)
        return error_misuse(error, "%s needs a value: %s", FLAG_OF(option), option->value);
    if (!value && option->value)
        value = argv[++*at];
    return ssjoin_query_set(line->query, option->name, value, error) == SSJOIN_OK;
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
    while (head > 0 && (is_digit(first[head - 1]) || (first[head - 1] & 0x80)))
        head--;
    tail += strcspn(tail, "./");
    return error_misuse(error,
                        "'%s' is a third input; give one FILE, or LEFT and RIGHT. To read many "
                        "files as one input, give their folder, or a pattern in quotes: '%.*s*%s'",
                        third, (int)head, first, tail);
}

static bool split(struct command_line *line, int argc, char **argv, const char *files[3],
                  ssjoin_error *error)
{
    bool only_files = false;
    struct likeness likeness = {0};
    for (int at = 1; at < argc; at++) {
        const char *word = argv[at];
        if (only_files || word[0] != '-' || word[1] == '\0') {
            note_file(&likeness, word);
            if (line->input_count < 3)
                files[line->input_count++] = word;
        } else if (strcmp(word, "--") == 0) {
            only_files = true;
        } else if (strcmp(word, "-h") == 0) {
            line->action = ACTION_SHORT_HELP;
        } else if (!take_option(line, argc, argv, &at, error)) {
            return false;
        }
    }
    return line->input_count < 3 || !likeness.first || fail_third(error, files[2], &likeness);
}

/* Those that join nothing take no output, and exclude each other. */
static bool choose_action(struct command_line *line, ssjoin_error *error)
{
    static const char *const names[] = {[ACTION_JOIN] = "output",
                                        [ACTION_INDEX_INFO] = "index_info",
                                        [ACTION_COMPACT_INDEX] = "compact_index",
                                        [ACTION_LIST_DEVICES] = "list_devices",
                                        [ACTION_SELF_TEST] = "self_test",
                                        [ACTION_BENCHMARK] = "benchmark"};
    const char *earlier = NULL;
    if (command_line_get(line, "help") || command_line_get(line, "version"))
        line->action = command_line_get(line, "help") ? ACTION_HELP : ACTION_VERSION;
    for (enum action action = 0; line->action < ACTION_SHORT_HELP && action < COUNT_OF(names);
         action++) {
        if (!command_line_get(line, names[action]))
            continue;
        if (earlier)
            return error_misuse(error, "%s cannot go with %s",
                                FLAG_OF(&(ssjoin_option){.name = earlier}),
                                FLAG_OF(&(ssjoin_option){.name = names[action]}));
        earlier = names[action];
        line->action = action;
    }
    return true;
}

static const char *get_option(void *line, const char *name)
{
    return command_line_get(line, name);
}

static bool check_join(struct command_line *line, const char *const *files, ssjoin_error *error)
{
    if (line->input_count == 0)
        return error_misuse(error, "no input; give a FILE, or - for standard input (see --help)");
    if (line->input_count == 2 && strcmp(files[0], "-") == 0 && strcmp(files[1], "-") == 0)
        return error_misuse(error, "standard input can be only one of the two inputs");
    /* A histogram's examples are shown by their text. */
    if ((command_line_get(line, "histogram") &&
         ssjoin_query_set(line->query, "text", NULL, error) != SSJOIN_OK) ||
        ssjoin_query_check(line->query, line->input_count, &line->request, error) != SSJOIN_OK)
        return false;
    for (uint32_t i = 0; i < min64(line->input_count, COUNT_OF(line->inputs)); i++)
        if (!input_spec_init(&line->inputs[i], files[i],
                             line->input_count == 1 ? INPUT_ONLY : INPUT_LEFT + i,
                             line->request->asks, get_option, line, error))
            return false;
    return true;
}

bool command_line_parse(struct command_line *line, const ssjoin_client *client, int argc,
                        char **argv, ssjoin_error *error)
{
    const char *files[3] = {"", "", ""};
    if (ssjoin_query_new(client, &line->query, error) != SSJOIN_OK ||
        !split(line, argc, argv, files, error) || !choose_action(line, error))
        return false;
    if (line->action == ACTION_JOIN)
        return check_join(line, files, error);
    return line->action >= ACTION_SHORT_HELP ||
           ssjoin_query_check(line->query, 0, &line->request, error) == SSJOIN_OK;
}
