#include "spec.h"

#include "encoding.h"

static bool read_delimiter(const char *text, char *delimiter, ssjoin_error *error)
{
    if (!text)
        return true;
    *delimiter = text[0];
    if (span_is_any_case(span_of(text), "tab") || strcmp(text, "\\t") == 0)
        *delimiter = '\t';
    else if ((signed char)text[0] <= 0 || text[1] || strchr("\"\r\n", text[0]))
        return error_misuse(error,
                            "the delimiter cannot be '%s'; give 'tab', or one ASCII character that "
                            "is not a quote or a line break",
                            text);
    return true;
}

bool input_spec_init(struct input_spec *spec, const char *path, enum input_side side, uint32_t asks,
                     input_option_fn *get, void *user, ssjoin_error *error)
{
    /* The rows that these give or store are taken as checked. */
    uint32_t checks = SSJOIN_ASKS_DEDUP | SSJOIN_ASKS_UNMATCHED | SSJOIN_ASKS_CHANGE;
    const char *encoding = side == INPUT_RIGHT ? get(user, "right_encoding") : NULL;
    const char *sheet = side == INPUT_RIGHT ? get(user, "right_sheet") : NULL;
    *spec =
        (struct input_spec){.path = path,
                            .side = side,
                            .format = format_of_name(get(user, "format")),
                            .encoding = encoding ? encoding : get(user, "encoding"),
                            .sheet = sheet ? sheet : get(user, "sheet"),
                            .no_header = get(user, "no_header"),
                            .no_quotes = get(user, "no_quotes"),
                            .backslash_quotes = get(user, "backslash_quotes"),
                            .needs_columns = asks & checks && !get(user, "allow_missing_columns"),
                            .keep_rows = asks & (SSJOIN_ASKS_DEDUP | SSJOIN_ASKS_UNMATCHED) &&
                                         !(asks & SSJOIN_ASKS_COUNT) && side != INPUT_RIGHT};
    return read_delimiter(get(user, "delimiter"), &spec->delimiter, error) &&
           encoding_check(spec->encoding, error);
}
