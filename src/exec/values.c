#include "exec/values.h"

#include "base/decimal.h"

/* Symbols, which folding keeps where it would drop a hyphen, or a dot within a name. */
#define MINUS_SIGN "\xE2\x88\x92"
#define DOT_OPERATOR "\xE2\x8B\x85"

struct normalizing {
    ssjoin_column column;
    const ssjoin_options *options;
    bool is_ints; /* tokens that are read as numbers already */
};

static size_t normalize(const void *context, u64 row, char *out)
{
    const struct normalizing *n = context;
    struct span value = span_trim(column_string(&n->column, row));
    struct decimal number;
    if (span_is_among(value, n->options->missing))
        return 0;
    bool is_number = decimal_read(value, &number) && !number.is_padded;
    size_t minus = leading_minus(value);
    if (n->is_ints || !(is_number || minus))
        return put_string(column_string(&n->column, row), out);
    size_t length =
        (is_number ? number.negative : minus) ? put_string(span_of(MINUS_SIGN), out) : 0;
    out = out ? out + length : NULL;
    return length + (is_number
                         ? decimal_write(&number, n->options->fold ? DOT_OPERATOR : ".", out)
                         : put_string((struct span){value.bytes + minus, value.size - minus}, out));
}

bool normalize_values(struct source *source, const struct answer *base, struct pool *pool,
                      ssjoin_column values[2][SSJOIN_MAX_REQUIREMENTS])
{
    const ssjoin_options *options = &base->question->options;
    for (u32 side = 0; side < 2 && options->requirement_count; side++) {
        ssjoin_input *input = &source->inputs[side];
        for (u32 i = 0; i < options->requirement_count && input->count; i++) {
            struct normalizing normalizing = {
                input->values[i], options,
                base->question->requirements[i].tokenization.grammar.split == SPLIT_INTS};
            values[side][i] =
                strings_make((struct string_maker){normalize, &normalizing,
                                                   .paging = source_paging(source, false)},
                             pool, input->count, base->store, NULL, &base->monitor->error);
        }
        input->values = input->count ? values[side] : input->values;
    }
    if (base->store->paged)
        source->copies = base->store;
    return monitor_ok(base->monitor);
}
