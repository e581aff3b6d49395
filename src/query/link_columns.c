#include "query/link_columns.h"

#include <stdlib.h>

static const struct side *side_at(const ssjoin_query *query, u32 side)
{
    return side ? right_side(query) : query->sides;
}

void add_field_name(struct text *out, const struct query_column *field)
{
    if (span_trim(span_of(field->name)).size)
        text_format(out, "%s", field->name);
    else
        text_format(out, "column %u", field->path[0] + 1);
}

static void add_names(struct text *out, const ssjoin_query *query, const ssjoin_link_summary *link,
                      u32 column, u32 number)
{
    const struct side *side = side_at(query, number);
    size_t start = out->length;
    for (u32 i = 0; i < side->compared.count && side->table.kind == SSJOIN_TABLE; i++) {
        if (link && link->field_columns[number][i] != column)
            continue;
        text_format(out, "%s", out->length > start ? " + " : "");
        add_field_name(out, side->compared.items[i]);
    }
}

void add_column_name(struct text *out, const ssjoin_query *query, const ssjoin_link_summary *link,
                     u32 column)
{
    struct text right = {0};
    size_t start = out->length;
    add_names(out, query, link, column, 0);
    add_names(&right, query, link, column, 1);
    bool has_left = out->length > start;
    if (right.length && (!has_left || strcmp(out->bytes + start, right.bytes) != 0))
        text_format(out, "%s%s", has_left ? " / " : "", right.bytes);
    text_format(out, "%s", out->length > start ? "" : "text");
    out->failed |= right.failed;
    free(right.bytes);
}

void add_column_value(struct text *out, const ssjoin_query *query, const ssjoin_link_summary *link,
                      u32 column, u32 number, u64 record)
{
    const struct side *side = side_at(query, number);
    bool has_fields = link && side->compared.count && side->table.kind != SSJOIN_TABLE_LINES;
    size_t start = out->length;
    for (u32 i = 0; i < (has_fields ? side->compared.count : 1); i++) {
        struct span value =
            side_text(side, has_fields ? side->compared.items[i] : &side->text, record, NULL);
        if (!value.size || (has_fields && (link->field_columns[number][i] != column ||
                                           span_is_among(value, query->plan.options.missing))))
            continue;
        text_add(out, " ", out->length > start);
        text_add(out, value.bytes, value.size);
    }
}
