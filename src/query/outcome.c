#include "query/outcome.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "arrow/value_text.h"
#include "base/digits.h"
#include "query/link_columns.h"

enum {
    DEVICE,
    SUMMARY,
    ADVICE, /* a notice or a hint */
    JSON
};

static u64 count_of(const ssjoin_query *query, const ssjoin_summary *summary)
{
    const struct query_plan *plan = &query->plan;
    u64 left = query->sides[0].count;
    if (ASKED(plan, CLUSTERS))
        return summary->clusters;
    if (ASKED(plan, UNMATCHED) && ASKED(plan, ONE_TO_ONE))
        return left - summary->rows * (plan_has_right(plan) ? 1 : 2);
    return plan->options.flags & SSJOIN_DROPPED ? left - summary->rows : summary->rows;
}

/* Adds `before`, a number, `noun` with its plural, and `after`. */
static void add(struct text *line, const char *before, u64 number, const char *noun,
                const char *after)
{
    char digits[DIGITS_MAX];
    text_format(line, "%s%s %s%s%s", before, digits_grouped(digits, number), noun,
                number == 1 ? "" : "s", after);
}

static void name_largest(const ssjoin_query *query, const ssjoin_summary *summary,
                         struct text *line)
{
    const struct side *side = query->sides;
    u64 first = summary->largest_cluster_first;
    add(line, ASKED(&query->plan, DEDUP) ? " (largest cluster: " : " (largest: ",
        summary->largest_cluster, "record", "");
    text_format(line, "%s", summary->largest_cluster > 1 ? ", the first of them " : "");
    if (summary->largest_cluster > 1 && !side->id) {
        text_format(line, "record %" PRIu64, first + query->client.spells_flags);
    } else if (summary->largest_cluster > 1 && side->id->form == FORM_TYPED) {
        arrow_add_text(line, side_value(side, side->id, first), true);
    } else if (summary->largest_cluster > 1) {
        struct span id = column_string(&side->id->strings, first);
        text_add(line, id.bytes, id.size);
    }
    text_format(line, ")");
}

static void describe_answer(const ssjoin_query *query, const ssjoin_summary *summary,
                            struct text *line)
{
    const struct query_plan *plan = &query->plan;
    u64 count = query->outcome.count;
    add(line, "", summary->records, "record", "");
    if (ASKED(plan, SETS)) {
        add(line, ", ", summary->rows, "token", " exported");
        return;
    }
    if (summary->pairs != SSJOIN_UNCOUNTED)
        add(line, ", ", summary->pairs, "pair", "");
    if (ASKED(plan, DEDUP)) {
        add(line, ", ", count, "row", " kept");
        add(line, ", ", query->sides[0].count - count, "duplicate", " removed");
    } else if (ASKED(plan, CLUSTERS)) {
        add(line, ", ", count, "cluster", "");
    } else if (ASKED(plan, UNMATCHED) || ASKED(plan, ALL_LEFT)) {
        add(line, ", ", count, "row", ASKED(plan, UNMATCHED) ? " unmatched" : "");
    } else if (plan->options.flags & SSJOIN_BANDS) {
        add(line, ", ", count, "best score", "");
    } else if (ASKED(plan, LINK) || ASKED(plan, TOP) || ASKED(plan, ONE_TO_ONE)) {
        add(line, ", ", count, "link", " chosen");
    }
    if (ASKED(plan, DEDUP) || ASKED(plan, CLUSTERS))
        name_largest(query, summary, line);
    if (summary->empty_keys > 0)
        add(line, ", ", summary->empty_keys, "row", " with an empty block key");
}

static bool found_nothing(const ssjoin_query *query, const ssjoin_summary *summary)
{
    const struct query_plan *plan = &query->plan;
    if (summary->pairs != SSJOIN_UNCOUNTED)
        return summary->pairs == 0;
    if (plan->options.answer == SSJOIN_ANSWER_UNMATCHED)
        return summary->rows == query->sides[0].count;
    if (ASKED(plan, ALL_LEFT))
        return !ASKED(plan, COUNT) && !query->has_partner;
    return summary->rows == 0;
}

/* Text from two sources seldom reaches the default, which is meant for duplicates. */
static void hint_at_no_threshold(const ssjoin_query *query, const ssjoin_summary *summary,
                                 struct text *line)
{
    const struct query_plan *plan = &query->plan;
    const struct arguments *a = &plan->arguments;
    bool is_across = plan_has_right(plan) && !ASKED(plan, DEDUP);
    if (given(a, OPTION_MAX_EDITS) || plan->options.shards > 1 ||
        !(is_across || ASKED(plan, TOP)) || !found_nothing(query, summary))
        return;
    text_format(line,
                "Nothing reaches the default threshold of 0.8. %s needs no threshold, and %s gives "
                "each record's K nearest.",
                SPELLED(a, OPTION_LINK),
                a->spells_flags ? "--top K -t 0" : "top=K with threshold=0");
}

/* A link names no column, so a table from a pipe, or in a .txt file, comes as lines. */
static void note_lines(const ssjoin_query *query, const struct side *side, struct text *line)
{
    if (!query->client.spells_flags || side->table.kind != SSJOIN_TABLE_LINES || !side->count ||
        given(&query->plan.arguments, OPTION_FORMAT))
        return;
    struct span first = side_string(side, &side->text, 0);
    if (memchr(first.bytes, ',', first.size) || memchr(first.bytes, ';', first.size) ||
        memchr(first.bytes, '\t', first.size))
        text_format(line, "; %s was read as lines, so if it is a table, add --format",
                    side->table.name);
}

static void describe_link(const ssjoin_query *query, const ssjoin_link_summary *link,
                          struct text *line)
{
    char digits[DIGITS_MAX];
    text_format(line, "expect about %s", digits_grouped(digits, (u64)(link->false_links + 0.5)));
    add(line, " false among ", link->links, "link", "; bits if a column agrees/differs: ");
    for (u32 column = 0; column < link->column_count; column++) {
        text_add(line, ", ", column ? 2 : 0);
        add_column_name(line, query, link, column);
        text_format(line, " +");
        text_add_decimal(line, link->weights[column].agreement, 1);
        text_format(line, "/");
        text_add_decimal(line, link->weights[column].disagreement, 1);
    }
    for (u32 side = 0, named = 0; side < query->plan.tables; side++) {
        const struct column_list *compared = &query->sides[side].compared;
        for (u32 i = 0; i < compared->count; i++) {
            if (link->field_columns[side][i] != NONE)
                continue;
            text_format(line, "%s", named++ ? ", " : "; left out: ");
            add_field_name(line, compared->items[i]);
        }
    }
    for (u32 side = 0; side < query->plan.tables; side++)
        note_lines(query, &query->sides[side], line);
}

static void write_weights(const ssjoin_query *query, const ssjoin_link_summary *link,
                          struct text *json)
{
    struct text name = {0};
    for (u32 column = 0; column < link->column_count; column++) {
        name.length = 0;
        add_column_name(&name, query, link, column);
        text_format(json, "%s{\"column\":", column ? "," : ",\"weights\":[");
        text_add_json(json, name.bytes, name.length);
        text_format(json, ",\"agreement\":");
        text_add_decimal(json, link->weights[column].agreement, 2);
        text_format(json, ",\"disagreement\":");
        text_add_decimal(json, link->weights[column].disagreement, 2);
        text_format(json, "}");
    }
    text_format(json, "]");
    json->failed |= name.failed;
    free(name.bytes);
}

static void write_json(const ssjoin_query *query, const ssjoin_summary *summary, struct text *json)
{
    text_add(json, summary->json, (size_t)(strrchr(summary->json, '}') - summary->json));
    text_format(json, ",\"empty_keys\":%" PRIu64, summary->empty_keys);
    if (summary->clusters || ASKED(&query->plan, CLUSTERS) || ASKED(&query->plan, DEDUP))
        text_format(json,
                    ",\"clusters\":%" PRIu64 ",\"largest_cluster\":%" PRIu64
                    ",\"largest_cluster_first\":%" PRIu64,
                    summary->clusters, summary->largest_cluster,
                    summary->largest_cluster_first + query->client.spells_flags);
    if (summary->link)
        write_weights(query, summary->link, json);
    text_format(json, "}");
}

static void begin(ssjoin_query *query, const ssjoin_summary *summary)
{
    for (size_t i = 0; i < COUNT_OF(query->words); i++)
        query->words[i].length = 0;
    query->outcome = (ssjoin_outcome){.left_rows = query->sides[0].count,
                                      .selection = query->selection,
                                      .cut = summary->cut,
                                      .denied_modes = query->sides[0].table.denied_modes |
                                                      query->sides[1].table.denied_modes |
                                                      ssjoin_index_deny(*query->index, 0)};
    text_format(&query->words[DEVICE], "%s", summary->device);
    write_json(query, summary, &query->words[JSON]);
}

static bool end(ssjoin_query *query)
{
    const struct text *words = query->words;
    for (size_t i = 0; i < COUNT_OF(query->words); i++)
        if (words[i].failed)
            return error_no_memory(&query->error);
    query->outcome.device = words[DEVICE].bytes;
    query->outcome.summary = words[SUMMARY].bytes;
    query->outcome.json = words[JSON].bytes;
    if (words[ADVICE].length)
        *(ASKED(&query->plan, LINK) ? &query->outcome.notice : &query->outcome.hint) =
            words[ADVICE].bytes;
    return true;
}

bool describe_join(ssjoin_query *query, const ssjoin_summary *summary)
{
    begin(query, summary);
    query->outcome.count = count_of(query, summary);
    describe_answer(query, summary, &query->words[SUMMARY]);
    if (summary->link)
        describe_link(query, summary->link, &query->words[ADVICE]);
    else if (!query->plan.options.threshold)
        hint_at_no_threshold(query, summary, &query->words[ADVICE]);
    if (query->supplied.length)
        text_format(&query->words[SUMMARY], ", with the index's%s", query->supplied.bytes);
    return end(query);
}

/* For a step that used no device. */
static ssjoin_summary summary_without_device(const ssjoin_query *query, u64 rows, char json[80])
{
    (void)snprintf(json, 80, "{\"records\":%" PRIu64 ",\"rows\":%" PRIu64 "}",
                   ssjoin_index_count(*query->index), rows);
    return (ssjoin_summary){.device = "the host", .json = json};
}

bool describe_replay(ssjoin_query *query)
{
    char json[80];
    u64 rows = 0;
    for (u64 i = 0; i <= query->sides[0].count / 8; i++)
        rows += bit_count(query->selection[i]);
    ssjoin_summary summary = summary_without_device(query, rows, json);
    begin(query, &summary);
    query->outcome.count = rows;
    add(&query->words[SUMMARY], "", rows, "row", " given again");
    return end(query);
}

bool describe_change(ssjoin_query *query, const ssjoin_summary *summary)
{
    char json[80];
    ssjoin_summary own = summary_without_device(query, query->changed, json);
    bool removes = ASKED(&query->plan, REMOVE);
    begin(query, summary ? summary : &own);
    query->outcome.count = query->changed;
    add(&query->words[SUMMARY], "", query->changed, "record", removes ? " removed" : " added");
    add(&query->words[SUMMARY], "; the index has ", ssjoin_index_count(*query->index), "record",
        "");
    if (removes && query->changed)
        text_format(&query->words[SUMMARY], "; %s erases their bytes",
                    SPELLED(&query->plan.arguments, OPTION_COMPACT_INDEX));
    return end(query);
}
